"""The videos that a study leaves where the lab keeps them, and the work that waits for one that is lost."""

from typing import NamedTuple

from django.db import transaction
from django.db.models import Prefetch, QuerySet
from django.utils import timezone

from annotation.domain.errors import Conflict
from annotation.jobs import jobs
from annotation.media import links
from annotation.media.links import Link, State, VideoLost
from annotation.models import Appearance, Clip, Job, Recording, Study
from annotation.models.clips import folder_of

# When these fail they throw away what they were given, so they must be asked for again.
_NOT_RESUMED = ("attach", "release")


class LinkedVideo(NamedTuple):
    recording: Recording
    link: Link
    state: State

    @property
    def names(self) -> list[str]:
        return sorted(map(str, self.recording.appearances.all()))

    @property
    def is_lost(self) -> bool:
        return self.state in links.REASONS


def among(recordings: QuerySet[Recording]) -> QuerySet[Recording]:
    return recordings.filter(is_linked=True, erased_at=None)


def link_of(recording: Recording) -> Link | None:
    return folder_of(recording.pk, recording.pk).link


def paths_of(recordings: QuerySet[Recording]) -> list[str]:
    """The lab's own files, which facslab neither backs up nor deletes."""
    return sorted({link.path for link in map(link_of, among(recordings)) if link})


def videos_of(study: Study) -> list[LinkedVideo]:
    """Those in the bin too, and the lost ones first. No video is opened."""
    shown = Prefetch("appearances", Appearance.objects.select_related("subject"))
    recordings = among(study.recordings.all()).prefetch_related(shown)
    videos = [LinkedVideo(one, link, link.state) for one in recordings if (link := link_of(one))]
    return sorted(videos, key=lambda video: (not video.is_lost, video.link.path))


def is_there(recording: Recording) -> bool:
    """Reads a linked video through if it has been touched."""
    try:
        return folder_of(recording.pk, recording.pk).original.exists()
    except VideoLost:
        return False


def point_to(recording: Recording, link: Link) -> None:
    if link.sha256 != recording.sha256:
        raise Conflict("The file changed while it was read.")
    links.save(folder_of(recording.pk, recording.pk).root, link)


def studies_that_wait() -> QuerySet[Study]:
    stopped = _stopped_jobs().values_list("study", flat=True)
    return Study.objects.filter(pk__in={*stopped, *_unprepared().values_list("study", flat=True)})


def resume_work(study: Study, found_some: bool = True) -> None:
    """Start again what failed for want of a video that is back.

    Work on the whole study does not say which video it lacked. So it is tried when none is lost any more,
    or when someone has `found_some`.
    """
    lost = [recording.pk for recording in among(study.recordings.all()) if not is_there(recording)]
    stopped = _stopped_jobs().filter(study=study).exclude(clip__recording__in=lost)
    if lost and not found_some:
        stopped = stopped.exclude(clip=None)
    unprepared = list(_unprepared().filter(study=study).exclude(recording__in=lost))
    with transaction.atomic():
        stopped.update(
            state=Job.State.WAITING, message="", progress=0, finished_at=None, due_at=timezone.now()
        )
        for clip in {clip.appearance_id: clip for clip in unprepared}.values():
            Appearance.objects.filter(pk=clip.appearance_id).update(problem="")
            jobs.enqueue("prepare_clip", clip=clip)


def _stopped_jobs() -> QuerySet[Job]:
    failed = Job.objects.filter(state=Job.State.FAILED, message__in=links.REASONS.values())
    return failed.exclude(kind__in=_NOT_RESUMED)


def _unprepared() -> QuerySet[Clip]:
    stopped = Appearance.objects.filter(problem__in=links.REASONS.values())
    return Clip.with_divided().filter(appearance__in=stopped).order_by("-pk")
