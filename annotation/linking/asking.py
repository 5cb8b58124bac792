"""Who may name a folder of the computer that runs facslab, and the jobs that they can ask for."""

import os
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.http import HttpRequest

from annotation.core import permissions
from annotation.domain.errors import NotAllowed, UserError
from annotation.jobs import jobs
from annotation.linking import adding, finding
from annotation.models import Job, Study

MAX_FOLDER_LENGTH = 1000
ONLY_HERE = (
    "Only the first account can name a folder, and only on the computer that runs facslab. "
    "On a server, use the commands `facslab import --link` and `facslab relink`."
)


def may_name_folders(request: HttpRequest) -> bool:
    """Anyone else could read videos that are not theirs. Behind a proxy, every request may look local."""
    is_local = request.META.get("REMOTE_ADDR") in ("127.0.0.1", "::1") and not settings.PUBLIC_URL
    return is_local and request.user.is_staff


def find_later(request: HttpRequest, study: Study, folder: str) -> Job:
    """With no folder, the videos are only checked, which any lead can ask for."""
    folder = folder and _folder_named(request, study, folder)
    return jobs.enqueue("find_videos", study=study, user=_lead(request, study), folder=folder)


def preview(request: HttpRequest, study: Study, folder: str, options: dict[str, str]) -> list[str]:
    return adding.preview(study, _folder_named(request, study, folder), options)


def add_later(request: HttpRequest, study: Study, folder: str, options: dict[str, str]) -> Job:
    folder = _folder_named(request, study, folder)
    return jobs.enqueue(
        "link_videos", study=study, user=_lead(request, study), folder=folder, options=options
    )


def _lead(request: HttpRequest, study: Study) -> User:
    assert isinstance(request.user, User)
    permissions.require(request.user, study, permissions.LEADS)
    return request.user


def _folder_named(request: HttpRequest, study: Study, typed: str) -> str:
    """Windows and Macs put quotes around a path that is copied."""
    _lead(request, study)
    if not may_name_folders(request):
        raise NotAllowed(ONLY_HERE)
    folder = Path(os.path.expanduser(typed.strip("\"'")))  # noqa: PTH111  (pathlib's raises for ~nobody)
    if not folder.is_absolute():
        raise UserError("Give the folder's full path, such as D:\\Videos or /Volumes/Lab/Videos.")
    finding.require_folder(folder)
    return str(folder)
