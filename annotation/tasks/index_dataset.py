from annotation import jobs
from annotation.domain.progress import Progress
from annotation.exploring import index
from annotation.models import Job

TITLE = "Counting the labels"
QUEUE = jobs.MEDIA
PRIORITY = 5


def run(job: Job, progress: Progress) -> None:
    assert job.study
    index.rebuild(job.study, progress)
