from annotation.models.clips import Clip, Tag
from annotation.models.codings import Coding, Edit, Exposure, StoredInterval, Submission
from annotation.models.jobs import Job
from annotation.models.logins import FailedLogin
from annotation.models.studies import Membership, Protocol, Role, Study, Subject

__all__ = [
    "Clip",
    "Coding",
    "Edit",
    "Exposure",
    "FailedLogin",
    "Job",
    "Membership",
    "Protocol",
    "Role",
    "StoredInterval",
    "Study",
    "Subject",
    "Submission",
    "Tag",
]
