"""Attaching a second camera or a sound file to a recording, moving it in time, and removing it."""

import shutil
import uuid
from pathlib import Path

from django.core.files import File
from filelock import FileLock

from annotation.cameras import attachments, soundtrack
from annotation.cameras.attachments import CAMERA, KINDS, MAX_OFFSET, SOUND, Attachment
from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain.errors import Conflict, NotFound, UserError
from annotation.domain.progress import Progress, part, quiet
from annotation.jobs import jobs
from annotation.media import stored
from annotation.media.files import atomic_write, remove
from annotation.media.folder import ClipFolder
from annotation.models import Clip, Job
from annotation.recordings import ingest

NO_OFFSET = (
    "The offset could not be found, because the two have no clear sound in common. Check that it is the "
    "right file, and attach it again with an offset of your own."
)


def _recording(user: Actor, clip: Clip) -> ClipFolder:
    permissions.require(user, clip.study, permissions.LEADS)
    return ingest.with_video(clip).whole


def _one_at_a_time(recording: ClipFolder) -> FileLock:
    return FileLock(recording.root / "attaching.lock")


def attached(clip: Clip, kind: str) -> Attachment:
    if found := attachments.read(clip.folder, kind):
        return found
    raise NotFound(f"This recording has no {KINDS[kind]}.")


def attach(user: Actor, clip: Clip, kind: str, file: File, offset: float | None = None) -> Job:
    """Take the file in. It replaces the one of its kind only when the job has succeeded."""
    recording, key = _recording(user, clip), uuid.uuid4().hex
    if offset is not None and not abs(offset) <= MAX_OFFSET:
        raise UserError(f"The offset can be at most {MAX_OFFSET:,} s either way.")
    if (
        kind == SOUND
        and stored.read_facts(recording).sound.file_digest
        and not attachments.read(recording, SOUND)
    ):
        raise Conflict("This recording was added with a sound file beside it, which would be lost.")
    ingest.make_room(file.size)
    with atomic_write(attachments.folder_for(recording, key).original) as partial, partial.open("wb") as copy:
        shutil.copyfileobj(file, copy, 2**20)
    name = Path(file.name or "").name
    return jobs.enqueue("attach", clip=clip, user=user, what=kind, key=key, name=name, offset=offset)


def finish(
    clip: Clip, what: str, key: str, name: str, offset: float | None, progress: Progress = quiet
) -> Attachment:
    from annotation.cameras.offsets import find_offset
    from annotation.media.preparing import explaining_damage, index_clip

    recording = ingest.with_video(clip).whole
    folder = attachments.folder_for(recording, key)
    with explaining_damage():
        if what == CAMERA:
            index_clip(folder, part(progress, 0, 0.8))
        duration = (
            stored.read_clock(folder).duration if what == CAMERA else soundtrack.index(folder, progress)
        )
        progress(0.8, "Comparing the sound")
        ours, theirs = stored.read_sound(recording), stored.read_sound(folder)
        found = None if ours is None or theirs is None else find_offset(ours, theirs)
        if (offset := found if offset is None else offset) is None:
            raise UserError(NO_OFFSET)
        new = Attachment(what, key, name, duration, offset, found)
        _check_overlap(recording, new)
    with _one_at_a_time(recording):
        old, facts = attachments.read(recording, what), stored.read_facts(recording)
        if what == SOUND:
            new = new._replace(own_sound=old.own_sound if old else facts.sound if facts.has_sound else None)
        # First, so that the video's own sound is still known if the worker dies while changing it.
        attachments.save(recording, new)
        if old:
            discard(clip, old.key)
        if what == SOUND:
            soundtrack.use(clip, new)
    return new


def _check_overlap(recording: ClipFolder, attachment: Attachment) -> None:
    if not -attachment.duration < attachment.offset < stored.read_clock(recording).edges[-1]:
        raise UserError(
            f"With an offset of {attachment.offset:g} s, the {KINDS[attachment.kind]} would lie wholly "
            "outside the recording."
        )


def nudge(user: Actor, clip: Clip, kind: str, offset: float) -> Attachment:
    with _one_at_a_time(recording := _recording(user, clip)):
        moved = attached(clip, kind)._replace(offset=offset)
        _check_overlap(recording, moved)
        attachments.save(recording, moved)
    if kind == SOUND:
        jobs.enqueue("move_sound", clip=clip, user=user)
    return moved


def move_sound(clip: Clip) -> None:
    with _one_at_a_time(recording := ingest.with_video(clip)):
        if sound := attachments.read(recording, SOUND):
            soundtrack.use(clip, sound)


def detach(user: Actor, clip: Clip, kind: str) -> None:
    with _one_at_a_time(recording := _recording(user, clip)):
        old = attached(clip, kind)
        if kind == SOUND:
            soundtrack.restore(clip, old)
        attachments.forget(recording, kind)
        discard(clip, old.key)


def discard(clip: Clip, key: str) -> None:
    """Delete these files, unless they are in use."""
    if key not in (one.key for one in attachments.read_all(clip.folder)):
        folder = attachments.folder_for(clip.folder, key)
        stored.prune(folder.root, video=False, clock=False, track=False)
        remove(folder.cache)
