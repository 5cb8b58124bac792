"""Exports that are asked for through the site: a job writes a file, which its asker can fetch for a day."""

import shutil
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import QuerySet, Sum
from django.utils import timezone

from annotation.core import permissions
from annotation.domain.errors import Conflict, NotAllowed, NotFound
from annotation.domain.progress import Progress
from annotation.exports.run import ExportOptions, check_allowed, export
from annotation.jobs import jobs, runner
from annotation.models import Job, Study

KEPT = timedelta(days=1)
# A study this small is exported within the request, sooner than a worker would pick the job up.
AT_ONCE_FRAMES = 20_000


def start(user: User, study: Study, options: ExportOptions) -> Job:
    check_allowed(user, study, options)
    for expired in Job.objects.filter(kind="export", finished_at__lt=timezone.now() - KEPT):
        discard(expired)
        expired.delete()
    job = jobs.enqueue("export", study=study, user=user, **vars(options))
    if (study.clips.aggregate(frames=Sum("frame_count"))["frames"] or 0) <= AT_ONCE_FRAMES:
        runner.run(job)
        job.refresh_from_db()
    return job


def exports_of(user: User, study: Study) -> QuerySet[Job]:
    return study.jobs.filter(kind="export", user=user, created_at__gte=timezone.now() - KEPT).order_by("-pk")


def _folder(job: Job) -> Path:
    return settings.HOME / "exports" / f"export-{job.pk}"


def write(job: Job, progress: Progress) -> dict[str, object]:
    if job.user is None or job.study is None:
        raise NotAllowed("The account that asked for this export has been removed.")
    discard(job)
    options = ExportOptions(**job.arguments)
    path = _folder(job) / options.file_name(job.study)
    holds = export(job.user, job.study, options, path, progress)
    return {"name": path.name, "size": path.stat().st_size, "holds": holds}


def file_of(user: User, study: Study, job_id: int) -> Path:
    job = permissions.get_or_404(exports_of(user, study), "such export", pk=job_id)
    check_allowed(user, study, ExportOptions(**job.arguments))
    if job.state != Job.State.DONE or job.result is None:
        raise Conflict("The export is not ready." if job.is_active else "The export was not finished.")
    if not (path := _folder(job) / job.result["name"]).exists():
        raise NotFound("The export is no longer kept. Make it again.")
    return path


def discard(job: Job) -> None:
    shutil.rmtree(_folder(job), ignore_errors=True)


def discard_all(study: Study) -> None:
    """For erasure: any export may hold any subject."""
    for job in study.jobs.filter(kind="export"):
        jobs.cancel(job)
        discard(job)
        job.delete()
