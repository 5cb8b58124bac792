from annotation.core import hooks
from annotation.domain.progress import Progress
from annotation.jobs import jobs
from annotation.media import stored
from annotation.models import Appearance, Job, Study
from annotation.recordings import preparing


def _note_problem(job: Job) -> None:
    if job.clip:
        problem = job.message or "Tracking the face was cancelled."
        Appearance.objects.filter(pk=job.clip.appearance_id).update(problem=problem)


@jobs.Task("prepare_clip", "Preparing a clip", jobs.MEDIA, resumes=True, clean_up=_note_problem)
def run_prepare_clip(job: Job, progress: Progress) -> None:
    if job.clip:
        preparing.prepare(job.clip, progress)


# A coder is waiting.
@jobs.Task("track_face", "Tracking the face", jobs.MEDIA, priority=5, resumes=True)
def run_track_face(job: Job, progress: Progress) -> None:
    if job.clip:
        preparing.prepare(job.clip, progress, track_again=True)


@hooks.register("tracking_switched", "recordings")
def follow_tracking(study: Study) -> None:
    """Preparing again tracks what is now wanted, and drops complaints about what no longer is."""
    unprepared, faceless = {}, set()
    for clip in study.clips.filter(recording__erased_at=None).select_related("appearance"):
        if clip.appearance.problem or (study.tracks_faces and not stored.is_tracked(clip.folder)):
            unprepared[clip.appearance_id] = clip
        elif study.tracks_faces and not stored.has_face(clip.folder):
            faceless.add(clip.appearance_id)
    for clip in unprepared.values():
        jobs.enqueue("prepare_clip", clip=clip)
    for appearance in faceless - unprepared.keys():
        Appearance.objects.filter(pk=appearance).update(problem=preparing.NO_FACE)
