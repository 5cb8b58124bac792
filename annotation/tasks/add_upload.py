from typing import Any

from annotation import access, jobs, uploads
from annotation.domain.progress import Progress
from annotation.models import Job, Upload

TITLE = "Adding a file"
QUEUE = jobs.MEDIA
PRIORITY = 10


def run(job: Job, progress: Progress) -> dict[str, Any]:
    upload = access.one_of(Upload.objects.all(), "such upload", pk=job.arguments["upload"])
    return uploads.finish(upload, progress)
