from annotation.domain.progress import Progress
from annotation.jobs import jobs
from annotation.models import Job
from models_app.training import training
from models_app.training.datasets import DataSelection


@jobs.Task("train", "Training a model", jobs.LEARNING)
def run_train(job: Job, progress: Progress) -> dict[str, int]:
    assert job.study
    asked = job.arguments
    trained = training.train(
        job.study, asked["method"], DataSelection(**asked["choice"]), asked["activate"], progress, job.key
    )
    if trained.is_active:
        with jobs.one_run(job.run):
            jobs.enqueue("prefill", study=job.study, user=job.user, method="")
    return {"model": trained.pk}
