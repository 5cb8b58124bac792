from annotation.demo import demo
from annotation.domain.progress import Progress
from annotation.jobs import jobs
from annotation.models import Job


@jobs.Task("sample_study", "Making the sample study", jobs.MEDIA, priority=5)
def run_sample_study(job: Job, progress: Progress) -> None:
    assert job.study is not None
    demo.fill(job.study, progress)
