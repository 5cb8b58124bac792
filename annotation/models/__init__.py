from annotation.models.clips import Clip, Tag
from annotation.models.codings import Coding, Edit, Exposure, StoredInterval, Submission
from annotation.models.dataset import IndexEntry
from annotation.models.editor import KeyChoice, Note
from annotation.models.jobs import Job
from annotation.models.lab import Decision, Draw, Link, Plan
from annotation.models.logins import FailedLogin
from annotation.models.speech import ClipSpeech, Pronunciation, SpeechEdit
from annotation.models.studies import Membership, Protocol, Role, Study, Subject
from annotation.models.transfers import LabelUpload, Release, ReleasedClip
from annotation.models.uploads import Upload

__all__ = [
    "Clip",
    "ClipSpeech",
    "Coding",
    "Decision",
    "Draw",
    "Edit",
    "Exposure",
    "FailedLogin",
    "IndexEntry",
    "Job",
    "KeyChoice",
    "LabelUpload",
    "Link",
    "Membership",
    "Note",
    "Plan",
    "Pronunciation",
    "Protocol",
    "Release",
    "ReleasedClip",
    "Role",
    "SpeechEdit",
    "StoredInterval",
    "Study",
    "Subject",
    "Submission",
    "Tag",
    "Upload",
]
