"""Making recordings, and their first clips, from video files.

A recording is put together in a folder of its own under `uploads`, and gets its row only when it can be
coded. The face follows as a job.
"""

import os
import shutil
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from django.conf import settings
from django.db import transaction

from annotation.core import permissions
from annotation.core.errors import DiskFull
from annotation.core.permissions import Actor
from annotation.domain.errors import Conflict, NotFound, UserError
from annotation.domain.excerpts import Excerpt
from annotation.domain.names import clean_name
from annotation.domain.progress import Progress, part, quiet
from annotation.jobs import jobs
from annotation.media import links, stored
from annotation.media.files import atomic_write, partial_path, remove, sha256_of
from annotation.media.folder import ClipFolder
from annotation.media.links import VideoLost
from annotation.models import Appearance, Clip, Recording, Study, Subject
from annotation.models.clips import folder_of
from annotation.recordings import leftovers, linked
from annotation.recordings.footage import Footage, assemble
from annotation.recordings.options import FootageOptions
from annotation.recordings.sequences import is_picture

ERASED = "The video was erased, because it also showed someone who has withdrawn. The labels are kept."


SHARED = "The study already has this video under another name, so it is stored once."


class Added(NamedTuple):
    clip: Clip
    is_new: bool
    notes: list[str]


def staging(key: uuid.UUID) -> ClipFolder:
    root = settings.HOME / "uploads" / key.hex
    return ClipFolder(root, root)


def make_room(size: int) -> None:
    """Clear away files that never became clips, and refuse at once what would not fit."""
    uploads = settings.HOME / "uploads"
    uploads.mkdir(exist_ok=True)
    leftovers.sweep_if_needed()
    if size > (free := shutil.disk_usage(uploads).free):
        raise DiskFull(
            f"The disk is too full: this needs {size / 1e9:.1f} GB, and {free / 1e9:.1f} GB is free."
        )


def add_clip(
    subject: Subject, name: str, source: Path, user: Actor = None, progress: Progress = quiet
) -> tuple[Clip, bool]:
    """Copy a video into the study. Returns the clip and whether it is new."""
    return add_footage(subject, name, Footage([source]), user, progress)[:2]


def add_footage(
    subject: Subject, name: str, footage: Footage, user: Actor = None, progress: Progress = quiet
) -> Added:
    permissions.require(user, subject.study, permissions.LEADS)
    first, options = footage.files[0], footage.options
    appearance = Appearance(key=uuid.uuid4(), subject=subject, name=clean_name(name, "clip"))
    appearance.source_name = f"{appearance.name}.mov" if is_picture(first) else first.name
    if len(footage.files) == 1 and (same := already_there(subject, appearance.name, first)):
        return Added(same, False, _given_again(same.recording, first, footage.is_linked))
    copied = (footage.sound,) if footage.is_linked else (*footage.files, footage.sound)
    make_room(sum(path.stat().st_size for path in copied if path))
    root = partial_path(staging(appearance.key).root)
    folder = ClipFolder(root, root)
    try:
        root.mkdir()
        notes = assemble(footage, folder, part(progress, 0, 0.5))
        if footage.sound:
            shutil.copyfile(footage.sound, folder.sound_file)
        added = adopt(appearance, folder, part(progress, 0.5, 1), options)
    except VideoLost as error:
        raise UserError(
            "The file changed or vanished while it was read. Is it still being written?"
        ) from error
    finally:
        shutil.rmtree(root, ignore_errors=True)
    return added._replace(notes=notes * added.is_new + added.notes)


def adopt(appearance: Appearance, folder: ClipFolder, progress: Progress, options: FootageOptions) -> Added:
    """Save a new appearance whose video lies in a staging folder, with a clip of the whole."""
    from annotation.media.preparing import index_clip

    subject, is_linked = appearance.subject, bool(folder.link)
    if same := already_there(subject, appearance.name, folder.original):
        return Added(same, False, _given_again(same.recording, folder.original, is_linked))
    with folder.reading() as video, ThreadPoolExecutor() as meanwhile:
        digest = meanwhile.submit(_secured_digest, folder)
        notes = index_clip(folder, progress, options.sound_track, options.sound_channel)
    facts = stored.read_facts(folder)
    described = {name: getattr(facts, name) for name in ("frame_count", "width", "height", "has_sound")}
    described |= {"key": appearance.key, "duration": stored.read_clock(folder).duration}
    place = folder_of(appearance.key, appearance.key).root
    with leftovers.until_saved(folder.root, place), transaction.atomic():
        Study.everything.select_for_update().filter(pk=subject.study_id).values("pk").get()
        if same := already_there(subject, appearance.name, video):
            return Added(same, False, [])
        same_video = {"study": subject.study, "sha256": digest.result(), "erased_at": None}
        recording = Recording.objects.filter(**same_video).first()
        appearance.recording = recording or Recording.objects.create(
            **same_video, **described, is_linked=is_linked
        )
        appearance.save(force_insert=True)
        clip = clip_of(appearance, appearance.name, key=appearance.key)
        clip.save()
        jobs.enqueue("prepare_clip", clip=clip)
        if not recording:
            place.parent.mkdir(exist_ok=True)
            folder.root.rename(place)
    return Added(clip, True, [SHARED, *_given_again(recording, video, is_linked)] if recording else notes)


def _given_again(recording: Recording, video: Path, to_link: bool) -> list[str]:
    """`video` has the recording's content. Where that is linked, this may be the way to find it again."""
    folder = folder_of(recording.pk, recording.pk)
    if not (link := folder.link):
        return ["facslab keeps the copy of it that it already has."] * (to_link and not recording.erased_at)
    if link.path == str(video.resolve()):
        return ["It stays linked, and was not copied."] * (not to_link)
    if to_link and link.state == links.State.IN_PLACE:
        return [f"It stays linked to {link.path}, which is the same video."]
    if to_link:
        linked.point_to(recording, links.to(video))
    else:
        make_room(link.size)
        with atomic_write(folder.own_copy) as partial:
            shutil.copyfile(video, partial)
        remove(folder.root / links.FILE)
        Recording.objects.filter(pk=recording.pk).update(is_linked=False)
    linked.resume_work(recording.study)
    return ["It is linked to this file now." if to_link else "It was linked, and now facslab keeps a copy."]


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


def already_there(subject: Subject, name: str, video: Path) -> Clip | None:
    existing = Clip.with_divided().filter(subject=subject, name=name).first()
    if existing and (existing.is_excerpt or existing.recording.sha256 != sha256_of(video)):
        raise Conflict(
            f"There is already a clip {existing} with a different video. Rename one of the two, "
            "or put that clip in the bin."
        )
    return existing


def clip_keys(study: Study) -> set[tuple[str, str]]:
    """The subject's code and the name of each clip."""
    return set(Clip.with_divided().filter(study=study).values_list("subject__code", "name"))


def with_video(clip: Clip) -> ClipFolder:
    """The clip's folder, or the reason why it has no pictures."""
    if stored.exists(folder := clip.folder):
        return folder
    raise NotFound(
        ERASED if clip.recording.erased_at else "The clip's video is missing from the data folder."
    )


def _secured_digest(folder: ClipFolder) -> str:
    """People delete their own copy once a clip is in, so ours must be on the disk by then."""
    if link := folder.link:
        return link.sha256
    with folder.own_copy.open("rb+") as file:
        os.fsync(file.fileno())
    return sha256_of(folder.own_copy)
