from annotation.domain.progress import Progress
from annotation.imports import uploads
from annotation.jobs import jobs
from annotation.models import Job, LabelUpload


@jobs.Task("import_labels", "Importing labels", jobs.MEDIA, priority=5, quick=True)
def run_import_labels(job: Job, progress: Progress) -> None:
    if upload := LabelUpload.objects.filter(pk=job.arguments["upload"], stored=False).first():
        uploads.work_on(upload, job.arguments["store"], job.arguments["overwrite"], progress)
