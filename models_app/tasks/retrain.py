from datetime import timedelta

from annotation import jobs
from annotation.domain.progress import Progress, part
from annotation.models import Coding, Job
from models_app import prefill, shelf
from models_app.retraining import retrain

TITLE = "Learning from new codings"
QUEUE = jobs.LEARNING
PRIORITY = -1
# Codings submitted in this many seconds are learned from together.
DELAY = 120
# The coding that asked for the job was stamped just before it.
BEFORE_THE_JOB = timedelta(minutes=1)


def run(job: Job, progress: Progress) -> dict[str, object]:
    study = job.study
    assert study
    verdict = retrain(study, part(progress, 0, 0.8))
    if verdict.took_over:
        prefill.prefill(study, progress=part(progress, 0.8, 1))
    elif shelf.active_model(study):
        # The model that stays still adapts to the subjects who have new codings.
        since = job.created_at - BEFORE_THE_JOB
        new = Coding.objects.filter(clip__study=study, submitted_at__gte=since).values("clip__subject")
        prefill.prefill(study, list(study.clips.filter(subject__in=new)), progress=part(progress, 0.8, 1))
    return verdict._asdict()
