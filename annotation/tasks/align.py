from annotation import jobs, speech
from annotation.domain.progress import Progress
from annotation.models import Job

TITLE = "Aligning words and phones"
QUEUE = jobs.MEDIA
# After waiting uploads, which may bring the very transcript that a clip lacks.
PRIORITY = -1


def run(job: Job, progress: Progress) -> None:
    if job.clip:
        speech.align_missing([job.clip], progress)
    elif job.study:
        speech.align_missing(job.study.clips.defer("transcript").order_by("duration"), progress)
