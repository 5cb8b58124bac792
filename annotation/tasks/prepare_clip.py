from annotation import ingest, jobs
from annotation.domain.progress import Progress
from annotation.models import Clip, Job

TITLE = "Preparing a clip"
QUEUE = jobs.MEDIA


def run(job: Job, progress: Progress) -> None:
    if job.clip:
        ingest.prepare(job.clip, progress)


def clean_up(job: Job) -> None:
    if job.clip:
        problem = job.message or "Preparing playback and tracking the face was cancelled."
        Clip.everything.filter(pk=job.clip.pk).update(problem=problem)
