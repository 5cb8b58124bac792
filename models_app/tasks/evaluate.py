import shutil
from pathlib import Path

from django.conf import settings

from annotation import jobs
from annotation.domain.progress import Progress
from annotation.models import Job
from models_app import evaluating
from models_app.examples import Choice

TITLE = "Evaluating methods"
QUEUE = jobs.LEARNING


def scratch_of(job: Job) -> Path:
    """Finished folds wait here, so other workers can add to them and a job that is run again resumes."""
    return settings.HOME / "folds" / str(job.pk)


def run(job: Job, progress: Progress) -> dict[str, list[int]]:
    assert job.study
    asked = job.arguments
    jobs.enqueue("share_folds", study=job.study, evaluation=job.pk)
    choice = Choice(**asked["choice"])
    made = evaluating.evaluate(
        job.study, asked["methods"], choice, asked["occluded"], progress, scratch_of(job), job.key
    )
    clean_up(job)
    return {"evaluations": [evaluation.pk for evaluation in made]}


def clean_up(job: Job) -> None:
    Job.objects.filter(kind="share_folds", state=Job.State.WAITING, arguments__evaluation=job.pk).delete()
    shutil.rmtree(scratch_of(job), ignore_errors=True)
