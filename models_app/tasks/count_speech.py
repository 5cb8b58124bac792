from annotation import jobs
from annotation.domain.progress import Progress
from annotation.models import Job
from models_app.speech_report import count_and_keep

TITLE = "Counting AUs in speech and silence"
QUEUE = jobs.MEDIA
PRIORITY = 3  # someone is waiting


def run(job: Job, progress: Progress) -> None:
    assert job.study
    count_and_keep(job.study, job.arguments["source"], progress)
