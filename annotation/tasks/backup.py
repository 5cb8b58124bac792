from annotation import jobs
from annotation.domain.progress import Progress
from annotation.models import Job
from annotation.safekeeping import backups

TITLE = "Making a backup"
QUEUE = jobs.LEARNING


def run(job: Job, progress: Progress) -> None:
    backups.write(backups.for_download(), progress)
