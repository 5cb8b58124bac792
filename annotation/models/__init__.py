from annotation.models.clips import Clip, Tag
from annotation.models.codebook import Code
from annotation.models.codings import Coding, Edit, Exposure, StoredInterval, Submission
from annotation.models.dataset import IndexEntry
from annotation.models.editor import KeyChoice, Note
from annotation.models.imports import RememberedReading
from annotation.models.jobs import Job
from annotation.models.lab import Decision, Eligibility, Link, Plan
from annotation.models.logins import FailedLogin
from annotation.models.recordings import Appearance, Recording
from annotation.models.results import SavedCombination
from annotation.models.speech import Pronunciation, SpeechEdit, StoredSpeech
from annotation.models.studies import Membership, Protocol, Role, Study, Subject, Withdrawal
from annotation.models.transfers import LabelUpload, Release, ReleasedClip
from annotation.models.uploads import Upload

__all__ = [
    "Appearance",
    "Clip",
    "Code",
    "Coding",
    "Decision",
    "Edit",
    "Eligibility",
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
    "Recording",
    "Release",
    "ReleasedClip",
    "RememberedReading",
    "Role",
    "SavedCombination",
    "SpeechEdit",
    "StoredInterval",
    "StoredSpeech",
    "Study",
    "Subject",
    "Submission",
    "Tag",
    "Upload",
    "Withdrawal",
]
