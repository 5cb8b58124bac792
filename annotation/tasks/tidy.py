from annotation import jobs
from annotation.domain.progress import Progress
from annotation.models import Job
from annotation.safekeeping import upkeep

TITLE = "Copying the database and tidying up"
# Not behind training, which can take hours.
QUEUE = jobs.MEDIA


def run(job: Job, progress: Progress) -> None:
    upkeep.tidy()


def clean_up(job: Job) -> None:
    """The job is nobody's, so no page shows why it failed."""
    upkeep.logger.error("%s failed: %s", TITLE, job.message)
