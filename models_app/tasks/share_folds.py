"""An idle worker takes folds of a running evaluation, from the far end, and invites the next one to join."""

from annotation import jobs
from annotation.domain.progress import Progress, part
from annotation.models import Job
from models_app import evaluating
from models_app.examples import Choice
from models_app.tasks import evaluate

TITLE = "Helping with an evaluation"
QUEUE = jobs.LEARNING
PRIORITY = -2


def run(job: Job, progress: Progress) -> dict[str, int]:
    running = Job.objects.filter(pk=job.arguments["evaluation"], state=Job.State.RUNNING)
    if not (job.study and (main := running.first())):
        return {"folds": 0}
    asked, taken = main.arguments, 0
    choice, scratch = Choice(**asked["choice"]), evaluate.scratch_of(main)
    trials = evaluating.trials(job.study, asked["methods"], choice, asked["occluded"], scratch)
    for index, trial in enumerate(reversed(trials)):
        if running.exists() and not trial.taken:
            if not taken:
                jobs.enqueue("share_folds", study=job.study, **job.arguments)
            trial.outcome(part(progress, index / len(trials), (index + 1) / len(trials)))
            taken += 1
    if not Job.objects.get(pk=main.pk).is_active:
        evaluate.clean_up(main)
    return {"folds": taken}
