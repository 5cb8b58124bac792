from annotation.dataset import index
from annotation.domain.progress import Progress
from annotation.jobs import jobs
from annotation.models import Job


@jobs.Task("index_dataset", "Counting the labels", jobs.MEDIA, priority=5, quick=True)
def run_index_dataset(job: Job, progress: Progress) -> None:
    assert job.study
    index.rebuild(job.study, progress)
