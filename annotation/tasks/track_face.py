from annotation import ingest, jobs
from annotation.domain.progress import Progress
from annotation.models import Job

TITLE = "Tracking the face"
QUEUE = jobs.MEDIA
PRIORITY = 5  # a coder is waiting


def run(job: Job, progress: Progress) -> None:
    if job.clip:
        ingest.prepare(job.clip, progress, track_again=True)
