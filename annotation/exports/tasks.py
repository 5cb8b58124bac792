from annotation.domain.progress import Progress
from annotation.exports import downloads
from annotation.jobs import jobs
from annotation.models import Job


@jobs.Task("export", "Exporting", jobs.MEDIA, priority=5, quick=True, clean_up=downloads.discard)
def run_export(job: Job, progress: Progress) -> dict[str, object]:
    return downloads.write(job, progress)
