from annotation.domain.progress import Progress
from annotation.exports import downloads
from annotation.jobs import jobs
from annotation.models import Job


def _clean_up_export(job: Job) -> None:
    downloads.discard(job)


@jobs.Task("export", "Exporting", jobs.MEDIA, priority=5, quick=True, clean_up=_clean_up_export)
def run_export(job: Job, progress: Progress) -> dict[str, object]:
    return downloads.write(job, progress)
