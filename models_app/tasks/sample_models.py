from annotation import jobs
from annotation.domain.progress import Progress
from annotation.models import Job
from models_app import evaluating, training

TITLE = "Setting up the sample's models"
QUEUE = jobs.LEARNING


def run(job: Job, progress: Progress) -> None:
    """So that a newcomer finds a model and its scores, not two empty tables."""
    assert job.study
    training.train_later(None, job.study)
    evaluating.evaluate_later(None, job.study)
