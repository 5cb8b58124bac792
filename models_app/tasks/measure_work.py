from annotation import jobs
from annotation.domain.progress import Progress
from annotation.models import Job
from models_app.proof import measuring

TITLE = "Measuring the work saved"
QUEUE = jobs.MEDIA


def run(job: Job, progress: Progress) -> None:
    assert job.study
    measuring.measure(job.study, progress)
