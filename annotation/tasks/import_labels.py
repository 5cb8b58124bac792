from annotation import jobs
from annotation.domain.progress import Progress
from annotation.importing import uploads
from annotation.models import Job, LabelUpload

TITLE = "Importing labels"
QUEUE = jobs.MEDIA
PRIORITY = 5


def run(job: Job, progress: Progress) -> None:
    if upload := LabelUpload.objects.filter(pk=job.arguments["upload"], stored=False).first():
        uploads.work_on(upload, job.arguments["store"], job.arguments["overwrite"], progress)
