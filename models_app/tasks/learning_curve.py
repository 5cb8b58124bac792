from annotation import jobs
from annotation.domain.progress import Progress
from annotation.models import Job
from models_app.proof import curve

TITLE = "Drawing the learning curve"
QUEUE = jobs.LEARNING


def run(job: Job, progress: Progress) -> None:
    assert job.study
    curve.draw_curve(job.study, progress)
