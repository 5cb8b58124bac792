from annotation import demo, jobs
from annotation.domain.progress import Progress
from annotation.models import Job

TITLE = "Making the sample study"
QUEUE = jobs.MEDIA
PRIORITY = 5


def run(job: Job, progress: Progress) -> None:
    assert job.study is not None
    demo.fill(job.study, progress)
