from annotation import jobs
from annotation.domain.progress import Progress
from annotation.models import Job
from models_app.lip_check import check_lips

TITLE = "Checking how well the lips show speech"
QUEUE = jobs.LEARNING


def run(job: Job, progress: Progress) -> dict[str, float]:
    assert job.study
    return check_lips(job.study, progress).accuracy
