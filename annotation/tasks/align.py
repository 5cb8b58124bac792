from annotation import jobs, speech
from annotation.domain.progress import Progress
from annotation.models import Job

TITLE = "Aligning words and phones"
QUEUE = jobs.MEDIA
# After uploads, which may bring a clip its transcript, and before face tracking, which takes far longer.
PRIORITY = 1


def run(job: Job, progress: Progress) -> None:
    if job.clip:
        speech.align_missing([job.clip], progress)
    elif job.study:
        speech.align_missing(job.study.clips.defer("transcript").order_by("duration"), progress)
