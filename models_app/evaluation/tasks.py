import shutil
from pathlib import Path

from django.conf import settings

from annotation.domain.progress import Progress, part
from annotation.jobs import jobs
from annotation.models import Job
from models_app.evaluation import evaluating, tracing
from models_app.models import TrainedModel
from models_app.training import training
from models_app.training.datasets import DataSelection


def scratch_of(job: Job) -> Path:
    """Finished folds wait here, so other workers can add to them and a job that is run again resumes."""
    return settings.HOME / "folds" / str(job.pk)


def _remove_shared_folds(job: Job) -> None:
    Job.objects.filter(kind="share_folds", state=Job.State.WAITING, arguments__evaluation=job.pk).delete()
    shutil.rmtree(scratch_of(job), ignore_errors=True)


@jobs.Task("evaluate", "Evaluating methods", jobs.LEARNING, clean_up=_remove_shared_folds)
def run_evaluate(job: Job, progress: Progress) -> dict[str, list[int]]:
    assert job.study
    asked = job.arguments
    jobs.enqueue("share_folds", study=job.study, evaluation=job.pk)
    selection = DataSelection(**asked["choice"])
    made = evaluating.evaluate(
        job.study, asked["methods"], selection, asked["occluded"], progress, scratch_of(job), job.key
    )
    _remove_shared_folds(job)
    return {"evaluations": [evaluation.pk for evaluation in made]}


@jobs.Task("share_folds", "Helping with an evaluation", jobs.LEARNING, priority=-2)
def run_share_folds(job: Job, progress: Progress) -> dict[str, int]:
    """An idle worker takes folds of a running evaluation, from the far end, and invites the next to join."""
    running = Job.objects.filter(pk=job.arguments["evaluation"], state=Job.State.RUNNING)
    if not (job.study and (main := running.first())):
        return {"folds": 0}
    asked, taken = main.arguments, 0
    selection, scratch = DataSelection(**asked["choice"]), scratch_of(main)
    trials = evaluating.trials(job.study, asked["methods"], selection, asked["occluded"], scratch)
    for index, trial in enumerate(reversed(trials)):
        if running.exists() and not trial.taken:
            if not taken:
                jobs.enqueue("share_folds", study=job.study, **job.arguments)
            trial.outcome(part(progress, index / len(trials), (index + 1) / len(trials)))
            taken += 1
    if not Job.objects.get(pk=main.pk).is_active:
        _remove_shared_folds(main)
    return {"folds": taken}


# Someone is waiting for it, and the other queue may be busy evaluating for minutes.
@jobs.Task("trace", "Running a model on a clip", jobs.MEDIA, priority=3, quick=True)
def run_trace(job: Job, progress: Progress) -> None:
    if job.clip:
        tracing.run(TrainedModel.objects.get(pk=job.arguments["model"]), job.clip, progress)


@jobs.Task("sample_models", "Setting up the sample's models", jobs.LEARNING, after="sample_made")
def run_sample_models(job: Job, progress: Progress) -> None:
    """So that a newcomer finds a model and its scores, not two empty tables."""
    assert job.study
    training.train_later(None, job.study)
    evaluating.evaluate_later(None, job.study)
