from annotation import jobs
from annotation.domain.progress import Progress
from annotation.exporting import downloads
from annotation.models import Job

TITLE = "Exporting"
QUEUE = jobs.MEDIA
PRIORITY = 5


def run(job: Job, progress: Progress) -> dict[str, object]:
    return downloads.write(job, progress)


def clean_up(job: Job) -> None:
    downloads.discard(job)
