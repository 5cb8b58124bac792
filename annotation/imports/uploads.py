"""Label files that come through the site. They are kept aside and previewed until the lead stores them."""

import shutil
from collections.abc import Mapping, Sequence
from datetime import timedelta
from pathlib import PurePath
from typing import Any

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils import timezone

from annotation.core import permissions
from annotation.domain.errors import Conflict, UserError
from annotation.domain.progress import Progress, part
from annotation.formats.drafts import Choices
from annotation.formats.text import MAX_BYTES
from annotation.imports.files import LabelFile, read_labels
from annotation.imports.planning import make_plan
from annotation.imports.storing import store
from annotation.imports.summary import summarise
from annotation.jobs import jobs, runner
from annotation.models import LabelUpload, Study
from annotation.recordings import ingest

KEPT = timedelta(days=1)
# Files this small are read within the request, sooner than a worker would pick the job up.
AT_ONCE_BYTES = 1_000_000


def receive(
    user: User, study: Study, files: Sequence[UploadedFile], choices: Mapping[str, Any]
) -> LabelUpload:
    permissions.require(user, study, permissions.LEADS)
    size = sum(file.size or 0 for file in files)
    if not files or size > MAX_BYTES:
        raise UserError(f"Choose one or more files, of at most {MAX_BYTES // 1_000_000:,} MB together.")
    for expired in LabelUpload.objects.filter(created_at__lt=timezone.now() - KEPT):
        discard(expired)
    ingest.make_room(size)
    upload = LabelUpload.objects.create(
        study=study, user=user, names=[file.name for file in files], size=size
    )
    upload.folder.mkdir()
    for number, file in enumerate(files):
        with (upload.folder / str(number)).open("wb") as copy:
            copy.writelines(file.chunks())
    return preview(upload, choices)


def upload_in(user: User, study: Study, upload_id: int) -> LabelUpload:
    permissions.require(user, study, permissions.LEADS)
    return permissions.get_or_404(study.label_uploads.filter(user=user), "such upload", pk=upload_id)


def preview(upload: LabelUpload, choices: Mapping[str, Any]) -> LabelUpload:
    """Read the files again, with these choices."""
    _require_idle(upload)
    upload.choices, upload.preview = dict(choices), None
    return _start(upload, store=False, overwrite=False)


def confirm(upload: LabelUpload, overwrite: bool) -> LabelUpload:
    _require_idle(upload)
    if upload.preview is None:
        raise Conflict("The files have not been parsed, so there is nothing to store.")
    return _start(upload, store=True, overwrite=overwrite)


def _require_idle(upload: LabelUpload) -> None:
    if upload.stored or (upload.job and upload.job.is_active):
        raise Conflict(
            "These files have been stored." if upload.stored else "The files are still being read."
        )


def _start(upload: LabelUpload, **arguments: Any) -> LabelUpload:
    with transaction.atomic():
        job = jobs.enqueue(
            "import_labels", study=upload.study, user=upload.user, upload=upload.pk, **arguments
        )
        upload.job = job
        upload.save()
    # A small workbook can unpack to a great deal.
    if upload.size <= AT_ONCE_BYTES and not any(name.lower().endswith(".xlsx") for name in upload.names):
        runner.run(job)
    return LabelUpload.objects.get(pk=upload.pk)


def work_on(upload: LabelUpload, storing: bool, overwrite: bool, progress: Progress) -> None:
    files = [
        LabelFile(upload.folder / str(number), PurePath(name)) for number, name in enumerate(upload.names)
    ]
    reads = read_labels(files, Choices(**upload.choices), part(progress, 0, 0.3))
    plan = make_plan(upload.user, upload.study, reads, overwrite, part(progress, 0.3, 0.7 if storing else 1))
    summary = summarise(plan)
    with transaction.atomic():
        if storing:
            progress(0.7, "Storing the labels")
            store(upload.user, plan, overwrite)
        LabelUpload.objects.filter(pk=upload.pk).update(preview=summary, stored=storing)
    if storing:
        shutil.rmtree(upload.folder, ignore_errors=True)


def discard(upload: LabelUpload) -> None:
    if upload.job:
        jobs.cancel(upload.job)
    shutil.rmtree(upload.folder, ignore_errors=True)
    upload.delete()
