from annotation.backups import backups, upkeep
from annotation.domain.progress import Progress
from annotation.jobs import jobs
from annotation.models import Job


@jobs.Task("backup", "Making a backup", jobs.LEARNING)
def run_backup(job: Job, progress: Progress) -> None:
    backups.write(backups.for_download(), progress)


def _log_failure(job: Job) -> None:
    """The job is nobody's, so no page shows why it failed."""
    upkeep.logger.error("%s failed: %s", job.title, job.message)


# Not behind training, which can take hours.
@jobs.Task("tidy", "Copying the database and tidying up", jobs.MEDIA, clean_up=_log_failure)
def run_tidy(job: Job, progress: Progress) -> None:
    upkeep.tidy()
