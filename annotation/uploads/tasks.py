from typing import Any

from annotation.core import permissions
from annotation.domain.progress import Progress
from annotation.jobs import jobs
from annotation.models import Job, Upload
from annotation.uploads import uploads


@jobs.Task("add_upload", "Adding a file", jobs.MEDIA, priority=10)
def run_add_upload(job: Job, progress: Progress) -> dict[str, Any]:
    upload = permissions.get_or_404(Upload.objects.all(), "such upload", pk=job.arguments["upload"])
    return uploads.finish(upload, progress)
