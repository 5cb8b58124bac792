"""Making recordings, and their first clips, from video files.

A recording is put together in a folder of its own under `uploads`, and gets its row only when it can be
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
from typing import Any

from django.conf import settings
from django.db import transaction
from filelock import FileLock

from annotation.core import permissions
from annotation.core.errors import DiskFull
from annotation.core.permissions import Actor
from annotation.domain.errors import Conflict, NotFound, UserError
from annotation.domain.excerpts import Excerpt
from annotation.domain.names import clean_name
from annotation.domain.progress import Progress, part, quiet
from annotation.jobs import jobs
from annotation.media import stored
from annotation.media.crops import read_poses
from annotation.media.files import sha256_of
from annotation.media.folder import ClipFolder
from annotation.media.stored import VIDEO_SUFFIXES as VIDEO_SUFFIXES
from annotation.models import Appearance, Clip, Recording, Study, Subject

ABANDONED_AFTER_DAYS = 7
NO_FACE = "No face was found. If there is one, draw a box around it in the editor."


ERASED = "The video was erased, because it also showed someone who has withdrawn. The labels are kept."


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
    name, key = clean_name(name, "clip"), uuid.uuid4()
    if same := _already_there(subject, name, source):
        return same, False
    make_room(source.stat().st_size)
    folder = staging(key)
    try:
        folder.root.mkdir()
        progress(0, "Copying the video")
        shutil.copyfile(source, folder.original)
        return adopt(Appearance(key=key, subject=subject, name=name, source_name=source.name), progress)
    finally:
        shutil.rmtree(folder.root, ignore_errors=True)


def adopt(appearance: Appearance, progress: Progress = quiet) -> tuple[Clip, bool]:
    """Save a new appearance whose video lies in its staging folder, with a clip of the whole."""
    from annotation.media.preparing import index_clip

    folder, subject = staging(appearance.key), appearance.subject
    if same := _already_there(subject, appearance.name, folder.original):
        return same, False
    with ThreadPoolExecutor() as meanwhile:
        digest = meanwhile.submit(_secured_digest, folder.original)
        facts = index_clip(folder, progress)
    described = {name: getattr(facts, name) for name in ("frame_count", "width", "height", "has_sound")}
    described |= {"key": appearance.key, "duration": stored.read_clock(folder).duration}
    with transaction.atomic():
        Study.everything.select_for_update().filter(pk=subject.study_id).values("pk").get()
        if same := _already_there(subject, appearance.name, folder.original):
            return same, False
        same_video = {"study": subject.study, "sha256": digest.result(), "erased_at": None}
        recording = Recording.objects.filter(**same_video).first()
        appearance.recording = recording or Recording.objects.create(**same_video, **described)
        appearance.save(force_insert=True)
        clip = clip_of(appearance, appearance.name, key=appearance.key)
        clip.save()
        jobs.enqueue("prepare_clip", clip=clip)
        if not recording:
            clip.folder.root.parent.mkdir(exist_ok=True)
            folder.root.rename(clip.folder.root)
    return clip, True


def clip_of(appearance: Appearance, name: str, excerpt: Excerpt | None = None, **fields: Any) -> Clip:
    """An unsaved clip of this excerpt, or of the whole."""
    recording = appearance.recording
    return Clip(
        appearance=appearance,
        recording=recording,
        study=appearance.subject.study,
        subject=appearance.subject,
        name=name,
        is_excerpt=excerpt is not None,
        **(excerpt or Excerpt(0, recording.frame_count, 0, recording.duration))._asdict(),
        **fields,
    )


def _already_there(subject: Subject, name: str, video: Path) -> Clip | None:
    existing = subject.clips.filter(name=name).first()
    if existing and (existing.is_excerpt or existing.recording.sha256 != sha256_of(video)):
        raise Conflict(f"There is already a clip {existing} with a different video. Rename one of the two.")
    return existing


def with_video(clip: Clip) -> ClipFolder:
    """The clip's folder, or the reason why it has no pictures."""
    if stored.exists(folder := clip.folder):
        return folder
    raise NotFound(
        ERASED if clip.recording.erased_at else "The clip's video is missing from the data folder."
    )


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

    this, folder = Appearance.objects.filter(pk=clip.appearance_id), with_video(clip).whole
    with FileLock(folder.root / "preparing.lock"):
        try:
            box = this.values_list("face_box", flat=True).get()
            if track_again or (box and not stored.is_tracked(folder)):
                track(folder, progress, FaceBox(**box) if box else None)
            finish_clip(folder, progress)
        except UserError as error:
            this.update(problem=str(error))
            raise
        this.update(problem=NO_FACE if read_poses(folder) is None else "")
    for analysed in Clip.objects.filter(appearance=clip.appearance_id):
        jobs.after("clip_analysed", clip=analysed)


def prepare_later(user: Actor, clip: Clip) -> None:
    """Try again, after a failure or a cancelled job."""
    permissions.require(user, clip.study, permissions.CODERS)
    with_video(clip)
    Appearance.objects.filter(pk=clip.appearance_id).update(problem="")
    jobs.enqueue("prepare_clip", clip=clip)


def finish_ingest(clips: Iterable[Clip], progress: Progress = quiet) -> None:
    """Prepare these clips here and now. A damaged one is passed over; missing weights stop them all."""
    from annotation.media.tracking.weights import NoWeights

    waiting = [clip for clip in {c.appearance_id: c for c in clips}.values() if not is_prepared(clip)]
    for done, clip in enumerate(waiting):
        try:
            prepare(clip, part(progress, done / len(waiting), (done + 1) / len(waiting)))
        except NoWeights:
            raise
        except UserError:
            continue
