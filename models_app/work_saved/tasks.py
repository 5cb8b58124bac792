from annotation.domain.progress import Progress
from annotation.jobs import jobs
from annotation.models import Job
from models_app.work_saved import curve, measuring


@jobs.Task("learning_curve", "Drawing the learning curve", jobs.LEARNING)
def run_learning_curve(job: Job, progress: Progress) -> None:
    assert job.study
    curve.draw_curve(job.study, progress)


@jobs.Task("measure_work", "Measuring the work saved", jobs.MEDIA)
def run_measure_work(job: Job, progress: Progress) -> None:
    assert job.study
    measuring.measure(job.study, progress)
