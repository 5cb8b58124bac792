from annotation.domain.progress import Progress
from annotation.jobs import jobs
from annotation.models import Job
from models_app.speech_activity.lip_check import check_lips
from models_app.speech_activity.report import count_and_keep


@jobs.Task("check_lips", "Checking how well the lips show speech", jobs.LEARNING)
def run_check_lips(job: Job, progress: Progress) -> dict[str, float]:
    assert job.study
    return check_lips(job.study, progress).accuracy


# Someone is waiting.
@jobs.Task("count_speech", "Counting AUs in speech and silence", jobs.MEDIA, priority=3, quick=True)
def run_count_speech(job: Job, progress: Progress) -> None:
    assert job.study
    count_and_keep(job.study, job.arguments["source"], progress)
