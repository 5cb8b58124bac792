from django.db.models.expressions import RawSQL

from annotation.core import hooks
from annotation.domain.progress import Progress
from annotation.jobs import jobs
from annotation.models import Coding, Job
from models_app.work_saved import curve, measuring


@jobs.Task("learning_curve", "Computing the learning curve", jobs.LEARNING)
def run_learning_curve(job: Job, progress: Progress) -> None:
    assert job.study
    curve.compute(job.study, progress)


@jobs.Task("measure_work", "Measuring the work saved", jobs.MEDIA, priority=3, quick=True)
def run_measure_work(job: Job, progress: Progress) -> None:
    assert job.study
    measuring.measure(measuring.unmeasured(job.study), progress)


@hooks.register("replacing_suggestions", "work_saved")
def measure_first(clips: RawSQL) -> None:
    """While the suggestions that these clips' coders had, or went without, are still there."""
    measuring.measure(measuring.unmeasured_among(Coding.objects.filter(clip__in=clips)))
