from annotation import jobs
from annotation.domain.progress import Progress
from annotation.models import Job
from models_app import training
from models_app.examples import Choice

TITLE = "Training a model"
QUEUE = jobs.LEARNING


def run(job: Job, progress: Progress) -> dict[str, int]:
    assert job.study
    asked = job.arguments
    trained = training.train(
        job.study, asked["method"], Choice(**asked["choice"]), asked["activate"], progress, job.key
    )
    if trained.is_active:
        jobs.enqueue("prefill", study=job.study, user=job.user, method="")
    return {"model": trained.pk}
