from annotation.domain.progress import Progress
from annotation.jobs import jobs
from annotation.models import Appearance, Job
from annotation.recordings import ingest


def _clean_up_prepare_clip(job: Job) -> None:
    if job.clip:
        problem = job.message or "Preparing playback and tracking the face was cancelled."
        Appearance.objects.filter(pk=job.clip.appearance_id).update(problem=problem)


@jobs.Task("prepare_clip", "Preparing a clip", jobs.MEDIA, clean_up=_clean_up_prepare_clip)
def run_prepare_clip(job: Job, progress: Progress) -> None:
    if job.clip:
        ingest.prepare(job.clip, progress)


# A coder is waiting.
@jobs.Task("track_face", "Tracking the face", jobs.MEDIA, priority=5)
def run_track_face(job: Job, progress: Progress) -> None:
    if job.clip:
        ingest.prepare(job.clip, progress, track_again=True)
