"""Receiving videos, and the files that go with them, in pieces that survive a broken connection."""

import os
import shutil
from collections.abc import Sequence
from datetime import timedelta
from pathlib import PurePath
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from filelock import FileLock

from annotation import speech
from annotation.core import permissions
from annotation.domain.errors import Conflict, UserError
from annotation.domain.names import clean_name
from annotation.domain.progress import Progress
from annotation.formats.label_files import TIER_SUFFIXES
from annotation.imports.files import LabelFile
from annotation.imports.run import import_beside
from annotation.imports.videos import with_sound_of
from annotation.jobs import jobs, runner
from annotation.models import Appearance, Clip, Job, Study, Upload
from annotation.models.clips import folder_of
from annotation.recordings import ingest, leftovers
from annotation.recordings.filing import SIDE_SUFFIXES, why_not_video
from annotation.speech import overview
from annotation.speech.files import MAX_BYTES, NO_SPEECH_TIER
from annotation.studies import studies
from annotation.uploads import bundles

PIECE_BYTES = 8 * 2**20
MAX_VIDEO_BYTES = 500 * 10**9


def received(upload: Upload) -> int:
    try:
        return ingest.staging(upload.key).own_copy.stat().st_size
    except FileNotFoundError:
        return upload.size if _is_under_way_or_done(upload) else 0


def _is_under_way_or_done(upload: Upload) -> bool:
    job = upload.job
    return job is not None and (job.is_active or (job.state == Job.State.DONE and bool(_clip_of(upload))))


def _clip_of(upload: Upload) -> Clip | None:
    named = {"subject__code": upload.subject, "name": upload.clip_name}
    return Clip.with_divided().filter(study=upload.study, **named).first()


def start(
    user: User,
    study: Study,
    subject: str,
    name: str,
    size: int,
    modified: int = 0,
    files: Sequence[dict[str, Any]] = (),
    options: dict[str, str] | None = None,
) -> Upload:
    """Begin an upload, or find the one of the same file that was begun before."""
    permissions.require(user, study, permissions.LEADS)
    for abandoned in Upload.objects.filter(
        touched_at__lt=timezone.now() - timedelta(leftovers.ABANDONED_AFTER_DAYS)
    ):
        discard(abandoned)
    same = {"user": user, "subject": clean_name(subject, "subject"), "name": name, "size": size}
    upload = Upload(study=study, modified=modified, files=list(files), options=options or {}, **same)
    _check(upload)
    studies.refuse_withdrawn(study, upload.subject)
    earlier = study.uploads.filter(modified=modified, **same).last()
    if earlier and modified and earlier.files == upload.files:
        if not _is_under_way_or_done(earlier) and received(earlier):
            earlier.job, earlier.options = None, upload.options
            upload = earlier
        elif _is_under_way_or_done(earlier) and earlier.options == upload.options:
            return earlier
    # Several files are taken apart, and then put together as one video.
    ingest.make_room(size * (3 if len(files) > 1 else 1) - received(upload))
    upload.save()
    return upload


def _check(upload: Upload) -> None:
    is_video = upload.suffix not in SIDE_SUFFIXES
    bundles.check(upload)
    if is_video and not upload.files and why_not_video(PurePath(upload.name)):
        raise UserError(f"“{upload.name}” is not a video, a TextGrid or a transcript.")
    if "/" in upload.name or not upload.clip_name:
        raise UserError("Give the file's name without its folder.")
    if not upload.size:
        raise UserError(f"“{upload.name}” is empty.")
    if is_video and upload.size > MAX_VIDEO_BYTES:
        raise UserError(f"“{upload.name}” is larger than {MAX_VIDEO_BYTES // 10**9} GB.")
    if not is_video and upload.size > MAX_BYTES:
        raise UserError(f"“{upload.name}” is larger than {MAX_BYTES // 10**6} MB.")


def add_piece(upload: Upload, offset: int, piece: bytes) -> None:
    """Append, and after the last piece make the clip."""
    permissions.require(upload.user, upload.study, permissions.LEADS)
    if _is_under_way_or_done(upload):
        return  # a repeat of the last piece, whose answer was lost
    folder = ingest.staging(upload.key)
    folder.root.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.root / "uploading.lock"), folder.own_copy.open("ab") as file:
        if offset != file.tell():
            raise Conflict(f"The upload was interrupted. It goes on from byte {file.tell()}, not {offset}.")
        if offset + len(piece) > upload.size:
            raise UserError(f"That is more than the {upload.size} bytes that were announced.")
        file.write(piece)
        file.flush()
        os.fsync(file.fileno())  # or a power cut could leave the length without the bytes
    if offset + len(piece) < upload.size:
        upload.save(update_fields=["touched_at"])
        return
    with transaction.atomic():
        upload.job = jobs.enqueue("add_upload", study=upload.study, user=upload.user, upload=upload.pk)
        upload.save()
    # Here, because every worker may be busy for an hour with the clips before this one.
    runner.run(upload.job)
    upload.job.refresh_from_db()


def finish(upload: Upload, progress: Progress) -> dict[str, Any]:
    """Safe to repeat. The file is kept when the fault is not its own, so that it need not be sent again."""
    folder = ingest.staging(upload.key)
    try:
        is_video = upload.suffix not in SIDE_SUFFIXES
        clip, note = _add_video(upload, progress) if is_video else _add_companion(upload)
    except UserError:
        shutil.rmtree(folder.root, ignore_errors=True)
        raise
    shutil.rmtree(folder.root, ignore_errors=True)
    speech.align_later(upload.study, upload.user)
    return {"clip": clip.pk, "url": clip.get_absolute_url(), "note": note}


def _add_video(upload: Upload, progress: Progress) -> tuple[Clip, str]:
    if added := Clip.everything.filter(key=upload.key).first():
        return added, ""
    folder, moved = ingest.staging(upload.key), folder_of(upload.key, upload.key).root
    if moved.exists():  # the process died between moving the folder and saving the row
        moved.rename(folder.root)
    is_new_subject = not upload.study.subjects.filter(code=upload.subject).exists()
    subject = studies.subject_called(upload.study, upload.subject)
    try:
        with bundles.unpacked(upload) as footage:
            if len(upload.files) > 1:
                clip, is_new, notes = ingest.add_footage(
                    subject, upload.clip_name, footage, progress=progress
                )
            else:
                source = upload.files[0]["name"] if upload.files else upload.name
                appearance = Appearance(
                    key=upload.key, subject=subject, name=upload.clip_name, source_name=source
                )
                clip, is_new, notes = ingest.adopt(appearance, folder, progress, footage.options)
            notes += with_sound_of(clip, footage)
    finally:
        if is_new_subject and not subject.appearances.exists():
            subject.delete()
    return clip, " ".join(["This clip was already in the study."] * (not is_new) + notes)


def _add_companion(upload: Upload) -> tuple[Clip, str]:
    clip, path = _clip_of(upload), ingest.staging(upload.key).own_copy
    if clip is None:
        raise UserError(
            f"There is no clip {upload.subject}/{upload.clip_name} for “{upload.name}” to go with."
        )
    if not path.exists():  # an earlier attempt stored it, and died before saying so
        return clip, overview.advice(clip)
    unused = "" if upload.suffix == ".eaf" else speech.store_file(clip, path, upload.name, upload.user)
    if upload.suffix not in TIER_SUFFIXES:
        return clip, unused or overview.advice(clip)
    labels = import_beside(upload.user, upload.study, LabelFile(path, PurePath(upload.subject, upload.name)))
    if labels and unused == NO_SPEECH_TIER.format(upload.name):
        unused = ""
    elif upload.suffix == ".eaf" and not labels:
        unused = f"{upload.name} has no AU tiers."
    return clip, " ".join(filter(None, [*labels, unused or overview.advice(clip)]))


def discard(upload: Upload) -> None:
    shutil.rmtree(ingest.staging(upload.key).root, ignore_errors=True)
    upload.delete()
