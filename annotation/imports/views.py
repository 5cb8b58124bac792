import re
from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from annotation.codebook.table import CodebookTable
from annotation.core import permissions
from annotation.core.plots.lanes import lanes
from annotation.core.views import Request, cleaned
from annotation.formats.account import shortened
from annotation.imports import remembering, uploads
from annotation.imports.forms import PreviewForm, UploadForm, in_words
from annotation.imports.summary import outcome
from annotation.models import LabelUpload


def _upload(request: Request, study: str, upload_id: int) -> LabelUpload:
    return uploads.upload_in(request.user, permissions.study_for(request.user, study), upload_id)


def choose(request: Request, study: str) -> HttpResponse:
    found = permissions.study_for(request.user, study, permissions.LEADS)
    if request.method == "POST":
        files = cleaned(UploadForm(request.POST, request.FILES))["files"]
        return redirect(uploads.receive(request.user, found, files, {}))
    waiting = found.label_uploads.filter(user=request.user, stored=False).defer("preview").order_by("-pk")
    remembered = [(r.kind, r.name, in_words(r.kind, r.reading)) for r in found.remembered_readings.all()]
    return render(
        request, "imports/page.html", {"study": found, "waiting": waiting[:10], "remembered": remembered}
    )


def preview(request: Request, study: str, upload_id: int) -> HttpResponse:
    upload = _upload(request, study, upload_id)
    form = PreviewForm(upload, request.POST or None)
    if form.is_valid():
        with suppress(uploads.Busy):
            uploads.preview(upload, form.choices())
        return redirect(upload)
    summary = uploads.summary_of(upload)
    if summary and upload.stored:
        messages.success(request, " ".join(["Imported.", *outcome(summary)]))
        return redirect(_page_after(summary), study)
    return _show(request, upload, form)


def _for_the_page(message: str) -> str:
    """Messages name the command's options, which are the form's fields here."""
    return re.sub(r" \(--[^)]+\)", "", message)


def _show(request: Request, upload: LabelUpload, form: PreviewForm) -> HttpResponse:
    summary, account = uploads.summary_of(upload), uploads.account_in(upload) or {}
    rows = [row | {"question": _for_the_page(row["question"])} for row in form.rows()]
    questions = [row for row in rows if not row["reading"]]
    problems = account.get("refusals", [])
    is_explained = not summary and (problems or questions or account.get("bad_rows"))
    if upload.job and upload.job.state == "failed" and not is_explained:
        problems = [upload.job.message]
    context: dict[str, Any] = {
        "study": upload.study,
        "upload": upload,
        "job": upload.job,
        "form": form,
        "general": [form[name] for name in form.general],
        "summary": summary,
        "problems": shortened(list(map(_for_the_page, problems))),
        "bad_rows": shortened(list(map(_for_the_page, account.get("bad_rows", [])))),
        "questions": questions,
        "read": [row for row in rows if row["reading"] and not row["is_unread"]],
        "unread": [row for row in rows if row["is_unread"]],
    }
    if summary:
        context["outcome"] = outcome(summary)
        context["notes"] = list(map(_for_the_page, summary["notes"]))
        context["samples"] = [
            (s, lanes(s["aus"], s["intervals"], s["frames"], title=f"Labels of {s['clip']}"))
            for s in summary["samples"]
        ]
    return render(request, "imports/preview.html", context)


def _page_after(summary: dict) -> str:
    if all(file["format"] == CodebookTable.FORMAT for file in summary["files"]):
        return "codebook"
    return "clips" if summary["codings"] else "subjects"


@require_POST
def confirm(request: Request, study: str, upload_id: int) -> HttpResponse:
    """Only what a preview showed is stored, so changed choices lead to a new one."""
    upload = _upload(request, study, upload_id)
    form = PreviewForm(upload, request.POST)
    if not form.is_valid():
        return _show(request, upload, form)
    with suppress(uploads.Busy):
        if form.changes_choices():
            uploads.preview(upload, form.choices())
            messages.warning(
                request, "Nothing is stored yet. Check the preview with your new choices, then store."
            )
        else:
            uploads.confirm(upload, form.cleaned_data["overwrite"])
    return redirect(upload)


@require_POST
def discard(request: Request, study: str, upload_id: int) -> HttpResponse:
    uploads.discard(_upload(request, study, upload_id))
    return redirect("import", study)


@require_POST
def forget(request: Request, study: str) -> HttpResponse:
    remembering.forget(request.user, permissions.study_for(request.user, study))
    return redirect("import", study)


urlpatterns = [
    path("studies/<str:study>/import/", choose, name="import"),
    path("studies/<str:study>/import/forget/", forget, name="import-forget"),
    path("studies/<str:study>/import/<int:upload_id>/", preview, name="import-preview"),
    path("studies/<str:study>/import/<int:upload_id>/store/", confirm, name="import-store"),
    path("studies/<str:study>/import/<int:upload_id>/discard/", discard, name="import-discard"),
]
