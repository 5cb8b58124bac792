from datetime import timedelta

from annotation.domain.progress import Progress, part
from annotation.jobs import jobs
from annotation.models import Coding, Job
from models_app.prefill import prefill, suggesting
from models_app.prefill.prefill import prefill_study
from models_app.training import registry
from models_app.training.retraining import retrain


@jobs.Task("prefill", "Pre-filling clips", jobs.LEARNING, priority=1)
def run_prefill(job: Job, progress: Progress) -> dict[str, object]:
    assert job.study
    count, suggester = prefill_study(job.study, job.arguments["method"], progress)
    return {"clips": count, "by": suggester.name, "left_to_coder": suggester.left_to_coder}


# The coding that asked for the job was stamped just before it.
BEFORE_THE_JOB = timedelta(minutes=1)


# Codings submitted in this many seconds are learned from together.
@jobs.Task(
    "retrain", "Learning from new codings", jobs.LEARNING, priority=-1, delay=120, after="coding_submitted"
)
def run_retrain(job: Job, progress: Progress) -> dict[str, object]:
    study = job.study
    assert study
    verdict = retrain(study, part(progress, 0, 0.8))
    if verdict.took_over:
        prefill.prefill(study, progress=part(progress, 0.8, 1))
    elif registry.active_model(study):
        # The model that stays still adapts to the subjects who have new codings.
        since = job.created_at - BEFORE_THE_JOB
        new = Coding.objects.filter(clip__study=study, submitted_at__gte=since).values("clip__subject")
        prefill.prefill(study, list(study.clips.filter(subject__in=new)), progress=part(progress, 0.8, 1))
    return verdict._asdict()


# Ahead of further tracking, and not behind training, which can take hours.
# Clips that arrive within this many seconds share one job.
@jobs.Task("suggest", "Suggesting labels", jobs.MEDIA, priority=2, quick=True, delay=2, after="clip_analysed")
def run_suggest(job: Job, progress: Progress) -> dict[str, object]:
    assert job.study
    clips = suggesting.outdated_by(job.study, suggesting.take_over_waiting(job))
    return {"clips": prefill.prefill(job.study, clips, progress=progress)}
