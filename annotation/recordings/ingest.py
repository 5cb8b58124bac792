"""Making clips from video files.

A clip is put together in a folder of its own under `uploads`, and gets its row only when it can be
coded. The proxy and the face follow as a job.
"""

import os
import shutil
import time
import uuid
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.db import transaction
from filelock import FileLock

from annotation.core import permissions
from annotation.core.errors import DiskFull
from annotation.core.permissions import Actor
from annotation.domain.errors import Conflict, UserError
from annotation.domain.names import clean_name
from annotation.domain.progress import Progress, part, quiet
from annotation.jobs import jobs
from annotation.media import stored
from annotation.media.crops import read_poses
from annotation.media.files import sha256_of
from annotation.media.folder import ClipFolder
from annotation.media.stored import VIDEO_SUFFIXES as VIDEO_SUFFIXES
from annotation.models import Clip, Subject

ABANDONED_AFTER_DAYS = 7
NO_FACE = "No face was found. If there is one, draw a box around it in the editor."


def staging(key: uuid.UUID) -> ClipFolder:
    root = settings.HOME / "uploads" / key.hex
    return ClipFolder(root, root)


def make_room(size: int) -> None:
    """Clear away files that never became clips, and refuse at once what would not fit."""
    uploads = settings.HOME / "uploads"
    uploads.mkdir(exist_ok=True)
    for original in uploads.glob("*/original"):
        with suppress(OSError):
            if time.time() - original.stat().st_mtime > ABANDONED_AFTER_DAYS * 86400:
                shutil.rmtree(original.parent)
    if size > (free := shutil.disk_usage(uploads).free):
        raise DiskFull(
            f"The disk is too full: this needs {size / 1e9:.1f} GB, and {free / 1e9:.1f} GB is free."
        )


def add_clip(
    subject: Subject, name: str, source: Path, user: Actor = None, progress: Progress = quiet
) -> tuple[Clip, bool]:
    """Copy a video into the study. Returns the clip and whether it is new."""
    permissions.require(user, subject.study, permissions.LEADS)
    clip = Clip(study=subject.study, subject=subject, name=clean_name(name, "clip"), source_name=source.name)
    if same := _already_there(clip, source):
        return same, False
    make_room(source.stat().st_size)
    folder = staging(clip.key)
    try:
        folder.root.mkdir()
        progress(0, "Copying the video")
        shutil.copyfile(source, folder.original)
        return adopt(clip, progress)
    finally:
        shutil.rmtree(folder.root, ignore_errors=True)


def adopt(clip: Clip, progress: Progress = quiet) -> tuple[Clip, bool]:
    """Save a new clip whose video lies in its staging folder."""
    from annotation.media.preparing import index_clip

    folder = staging(clip.key)
    if same := _already_there(clip, folder.original):
        return same, False
    with ThreadPoolExecutor() as meanwhile:
        sha256 = meanwhile.submit(_secured_digest, folder.original)
        facts = index_clip(folder, progress)
    clip.sha256, clip.duration = sha256.result(), stored.read_clock(folder).duration
    clip.frame_count, clip.has_sound = facts.frame_count, facts.has_sound
    clip.width, clip.height = facts.width, facts.height
    with transaction.atomic():
        Subject.everything.select_for_update().filter(pk=clip.subject_id).values("pk").get()
        if same := _already_there(clip, folder.original):
            return same, False
        clip.save()
        jobs.enqueue("prepare_clip", clip=clip)
        clip.folder.root.parent.mkdir(exist_ok=True)
        folder.root.rename(clip.folder.root)
    return clip, True


def _already_there(clip: Clip, video: Path) -> Clip | None:
    existing = clip.subject.clips.filter(name=clip.name).first()
    if existing and existing.sha256 != sha256_of(video):
        raise Conflict(f"There is already a clip {existing} with a different video. Rename one of the two.")
    return existing


def _secured_digest(path: Path) -> str:
    """People delete their own copy once a clip is in, so ours must be on the disk by then."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())
    return sha256_of(path)


def is_prepared(clip: Clip) -> bool:
    return stored.has_proxy(clip.folder) and stored.is_tracked(clip.folder)


def prepare(clip: Clip, progress: Progress = quiet, *, track_again: bool = False) -> None:
    """Make the proxy and track the face, where that is still to do. What goes wrong is noted on the clip."""
    from annotation.media.preparing import finish_clip
    from annotation.media.tracking import track
    from annotation.media.tracking.searching import FaceBox

    this = Clip.everything.filter(pk=clip.pk)
    with FileLock(clip.folder.root / "preparing.lock"):
        try:
            box = this.values_list("face_box", flat=True).get()
            if track_again or (box and not stored.is_tracked(clip.folder)):
                track(clip.folder, progress, FaceBox(**box) if box else None)
            finish_clip(clip.folder, progress)
        except UserError as error:
            this.update(problem=str(error))
            raise
        this.update(problem=NO_FACE if read_poses(clip.folder) is None else "")
    jobs.after("clip_analysed", clip=clip)


def prepare_later(user: Actor, clip: Clip) -> None:
    """Try again, after a failure or a cancelled job."""
    permissions.require(user, clip.study, permissions.CODERS)
    Clip.everything.filter(pk=clip.pk).update(problem="")
    jobs.enqueue("prepare_clip", clip=clip)


def finish_ingest(clips: Iterable[Clip], progress: Progress = quiet) -> None:
    """Prepare these clips here and now. A damaged one is passed over; missing weights stop them all."""
    from annotation.media.tracking.weights import NoWeights

    waiting = [clip for clip in clips if clip.sha256 and not is_prepared(clip)]
    for done, clip in enumerate(waiting):
        try:
            prepare(clip, part(progress, done / len(waiting), (done + 1) / len(waiting)))
        except NoWeights:
            raise
        except UserError:
            continue
