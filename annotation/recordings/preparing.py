"""Tracking the faces of clips, as a job or here and now."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from uuid import UUID

from django.db.models import Q
from filelock import FileLock, Timeout

from annotation.core import hooks, permissions
from annotation.core.permissions import Actor
from annotation.domain.errors import UserError
from annotation.domain.progress import Progress, part, quiet
from annotation.jobs import jobs
from annotation.media import stored
from annotation.media.crops import read_poses
from annotation.media.folder import ClipFolder
from annotation.media.frame_features import FrameFeature
from annotation.media.links import VideoLost
from annotation.models import Appearance, Clip, Study, Subject
from annotation.recordings.ingest import with_video

NO_FACE = "No face was found. If there is one, draw a box around it in the editor."


def is_prepared(clip: Clip) -> bool:
    return stored.is_tracked(clip.folder) or not clip.study.tracks_faces


def prepare(clip: Clip, progress: Progress = quiet, *, track_again: bool = False) -> None:
    """Track the face, where that is still to do. What goes wrong is noted on the clip."""
    from annotation.media.tracking import track
    from annotation.media.tracking.searching import FaceBox

    this, folder = Appearance.objects.filter(pk=clip.appearance_id), with_video(clip).whole
    with _in_turn(folder, progress):
        try:
            box, faces = this.values_list("face_box", "subject__study__tracks_faces").get()
            if faces:
                track(
                    folder,
                    progress,
                    FaceBox(**box) if box else None,
                    again=track_again,
                    clips=lambda: _wanted(clip.appearance_id),
                    features=frame_features(clip.study),
                )
        except UserError as error:
            this.update(problem=str(error))
            raise
        this.update(problem=NO_FACE if faces and read_poses(folder) is None else "")
    follow_clips(clip)
    hooks.run("clip_prepared", clip)
    for analysed in Clip.objects.filter(appearance=clip.appearance_id):
        jobs.after("clip_analysed", clip=analysed)


@contextmanager
def _in_turn(folder: ClipFolder, progress: Progress) -> Iterator[None]:
    """Reporting while it waits lets the job be cancelled, or give way."""
    lock = FileLock(folder.track / "preparing.lock", timeout=1)
    while not lock.is_locked:
        with suppress(Timeout):
            lock.acquire()
        if not lock.is_locked:
            progress(0, "Waiting for other work on this recording")
    try:
        yield
    finally:
        lock.release()


def frame_features(study: Study) -> list[FrameFeature]:
    return [feature for some in hooks.run("frame_features", study) for feature in some]


def _wanted(appearance: UUID) -> list[slice]:
    """The frames of its clips, which are only the trials where it has any, and of a neutral frame's clip."""
    neutral = Subject.everything.filter(appearances=appearance).values("neutral_clip")
    clips = Clip.everything.filter(Q(binned_at=None) | Q(pk__in=neutral), appearance=appearance)
    ranges = sorted(set(clips.values_list("first_frame", "frame_count")))
    return [slice(first, first + count) for first, count in ranges]


def follow_clips(clip: Clip) -> None:
    """After trials have come to its recording or gone, track the frames that were not wanted before."""
    track = stored.read_track(clip.folder) if clip.study.tracks_faces else None
    if track and not track.covers(*_wanted(clip.appearance_id)):
        jobs.enqueue("prepare_clip", clip=clip)


def prepare_later(user: Actor, clip: Clip) -> None:
    """Try again, after a failure or a cancelled job."""
    permissions.require(user, clip.study, permissions.CODERS)
    with_video(clip)
    Appearance.objects.filter(pk=clip.appearance_id).update(problem="")
    jobs.enqueue("prepare_clip", clip=clip)


def finish_ingest(clips: Iterable[Clip], progress: Progress = quiet) -> None:
    """Prepare these clips here and now. A damaged one is passed over; missing weights or videos stop all."""
    from annotation.media.tracking.weights import NoWeights

    waiting = list({clip.appearance_id: clip for clip in clips if not is_prepared(clip)}.values())
    for done, clip in enumerate(waiting):
        try:
            prepare(clip, part(progress, done / len(waiting), (done + 1) / len(waiting)))
        except (NoWeights, VideoLost):
            raise
        except UserError:
            continue
