import re
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from annotation.core import permissions
from annotation.core.plots.lanes import lanes
from annotation.core.views import Request
from annotation.formats.drafts import UNITS
from annotation.imports import uploads
from annotation.imports.summary import outcome
from annotation.models import LabelUpload

AS_READ = ("", "As the file suggests")


class ChoicesForm(forms.Form):
    first_frame = forms.TypedChoiceField(
        label="Frames count from", choices=[AS_READ, (0, "0"), (1, "1")], coerce=int, empty_value=None
    )
    unit = forms.ChoiceField(label="Unit of onsets", choices=[AS_READ, *((u, u) for u in UNITS)])
    origin = forms.ChoiceField(
        label="The labels are",
        choices=[
            AS_READ,
            ("human", "by a person"),
            ("model", "model-labelled"),
            ("suggestion", "suggestions"),
        ],
    )
    subject = forms.CharField(max_length=120)
    clip = forms.CharField(max_length=120)
    coder = forms.CharField(max_length=150)
    threshold = forms.FloatField(label="Present from probability", min_value=0, max_value=1)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            field.required = False


def _upload(request: Request, study: str, upload_id: int) -> LabelUpload:
    return uploads.upload_in(request.user, permissions.study_for(request.user, study), upload_id)


def choose(request: Request, study: str) -> HttpResponse:
    found = permissions.study_for(request.user, study, permissions.LEADS)
    if request.method == "POST":
        return redirect(uploads.receive(request.user, found, request.FILES.getlist("files"), {}))
    waiting = found.label_uploads.filter(user=request.user, stored=False).defer("preview").order_by("-pk")
    return render(request, "imports/page.html", {"study": found, "waiting": waiting[:10]})


def preview(request: Request, study: str, upload_id: int) -> HttpResponse:
    upload = _upload(request, study, upload_id)
    form = ChoicesForm(request.POST or None, initial=upload.choices)
    if form.is_valid():
        return redirect(uploads.preview(upload, form.cleaned_data))
    summary = upload.preview
    if summary and upload.stored:
        messages.success(request, " ".join(["Imported.", *outcome(summary)]))
        return redirect("clips" if summary["codings"] else "subjects", study)
    context = {"study": upload.study, "upload": upload, "job": upload.job, "form": form, "summary": summary}
    # Messages name the command's options, which are the form's fields here.
    context["problem"] = upload.job and re.sub(r" \(--[a-z, -]+\)", "", upload.job.message)
    if summary:
        context["outcome"] = outcome(summary)
        context["samples"] = [
            (
                sample,
                lanes(
                    sample["aus"], sample["intervals"], sample["frames"], title=f"Labels of {sample['clip']}"
                ),
            )
            for sample in summary["samples"]
        ]
    if not (summary and any(file["threshold"] is not None for file in summary["files"])):
        del form.fields["threshold"]
    return render(request, "imports/preview.html", context)


@require_POST
def confirm(request: Request, study: str, upload_id: int) -> HttpResponse:
    return redirect(uploads.confirm(_upload(request, study, upload_id), "overwrite" in request.POST))


@require_POST
def discard(request: Request, study: str, upload_id: int) -> HttpResponse:
    uploads.discard(_upload(request, study, upload_id))
    return redirect("import", study)


urlpatterns = [
    path("studies/<str:study>/import/", choose, name="import"),
    path("studies/<str:study>/import/<int:upload_id>/", preview, name="import-preview"),
    path("studies/<str:study>/import/<int:upload_id>/store/", confirm, name="import-store"),
    path("studies/<str:study>/import/<int:upload_id>/discard/", discard, name="import-discard"),
]
