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
from annotation.domain.errors import Conflict, NotAllowed, UserError
from annotation.domain.progress import Progress, part
from annotation.formats.source import Choices
from annotation.formats.text import MAX_BYTES
from annotation.imports import codebooks
from annotation.imports.files import LabelFile, read_labels
from annotation.imports.planning import make_plan
from annotation.imports.remembering import remember
from annotation.imports.storing import store
from annotation.imports.summary import account_of, summarise
from annotation.jobs import jobs, runner
from annotation.models import LabelUpload, Study
from annotation.recordings import ingest

KEPT = timedelta(days=1)
# Files this small are read within the request, sooner than a worker would pick the job up.
AT_ONCE_BYTES = 1_000_000


class Busy(Conflict):
    """An earlier request for the same files has gone ahead."""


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
    with transaction.atomic():
        upload = _if_idle(upload)
        upload.choices, upload.preview = dict(choices), None
        _enqueue(upload, store=False, overwrite=False)
    return _run_if_small(upload)


def confirm(upload: LabelUpload, overwrite: bool) -> LabelUpload:
    with transaction.atomic():
        upload = _if_idle(upload)
        if summary_of(upload) is None:
            raise Conflict("The files have not been understood, so there is nothing to store.")
        _enqueue(upload, store=True, overwrite=overwrite)
    return _run_if_small(upload)


def summary_of(upload: LabelUpload) -> dict[str, Any] | None:
    """Files that were refused have only their account."""
    return upload.preview if upload.preview and "codings" in upload.preview else None


def account_in(upload: LabelUpload) -> dict[str, Any] | None:
    return (upload.preview or {}).get("account")


def _if_idle(upload: LabelUpload) -> LabelUpload:
    """Its row, locked, so that two requests at once start one job."""
    upload = LabelUpload.objects.select_for_update().get(pk=upload.pk)
    if upload.stored or (upload.job and upload.job.is_active):
        raise Busy("These files have been stored." if upload.stored else "The files are still being read.")
    return upload


def _enqueue(upload: LabelUpload, **arguments: Any) -> None:
    upload.job = jobs.enqueue(
        "import_labels", study=upload.study, user=upload.user, upload=upload.pk, **arguments
    )
    upload.save()


def _run_if_small(upload: LabelUpload) -> LabelUpload:
    assert upload.job
    # A small workbook can unpack to a great deal.
    if upload.size <= AT_ONCE_BYTES and not any(name.lower().endswith(".xlsx") for name in upload.names):
        runner.run(upload.job)
    return LabelUpload.objects.get(pk=upload.pk)


def work_on(upload: LabelUpload, storing: bool, overwrite: bool, progress: Progress) -> None:
    files = [
        LabelFile(upload.folder / str(number), PurePath(name)) for number, name in enumerate(upload.names)
    ]
    source, reads = codebooks.read_with_codebooks(
        upload.study,
        Choices(**upload.choices),
        lambda source: read_labels(files, source, part(progress, 0, 0.3)),
    )
    try:
        checking = part(progress, 0.3, 0.7 if storing else 1)
        plan = make_plan(upload.user, upload.study, reads, source, overwrite, checking)
        codebooks.foresee(plan, overwrite)
    except UserError as error:
        # An account quotes labels, which someone who is refused must not see.
        shown = None if isinstance(error, NotAllowed) else {"account": account_of(source.account)}
        LabelUpload.objects.filter(pk=upload.pk).update(preview=shown)
        raise
    summary, row = summarise(plan), LabelUpload.objects.filter(pk=upload.pk)
    if not storing:
        row.update(preview=summary)
        return

    def finish() -> None:
        # The last moment at which Cancel can undo it all.
        progress(0.95, "Storing the labels")
        remember(upload.study, source)
        row.update(preview=summary, stored=True)

    progress(0.7, "Storing the labels")
    store(upload.user, plan, overwrite, finish)
    shutil.rmtree(upload.folder, ignore_errors=True)


def discard(upload: LabelUpload) -> None:
    if upload.job:
        jobs.cancel(upload.job)
    shutil.rmtree(upload.folder, ignore_errors=True)
    upload.delete()
