from typing import Any

from django import forms
from django.http import FileResponse, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from annotation.core import permissions
from annotation.core.views import Request, errors_on
from annotation.exports import downloads
from annotation.exports.run import FORMATS, ExportOptions
from annotation.exports.selection import SOURCES
from annotation.models import Study
from annotation.results.combinations import usable_in
from annotation.results.factors import SUBJECT, Factors, clips_of


class ExportForm(forms.Form):
    format = forms.ChoiceField(choices=list(FORMATS.items()), widget=forms.RadioSelect, initial="intervals")
    source = forms.ChoiceField(
        label="Labels", choices=list(SOURCES.items()), widget=forms.RadioSelect, initial=ExportOptions.source
    )
    mark_speech = forms.BooleanField(required=False, label="Mark each event or frame as during speech or not")


class ResultsForm(forms.Form):
    by = forms.MultipleChoiceField(
        label="Pool the clips by",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="With none ticked, each clip has its own rows.",
    )
    bin_s = forms.FloatField(label="Time bins, in seconds", required=False)
    wide = forms.BooleanField(label="Wide: a row for each subject", required=False)

    def __init__(self, study: Study, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.study = study
        names = [SUBJECT, *(factor.name for factor in Factors(study, clips_of(study.clips.all())).comparable)]
        self.fields["by"].choices = [(name, name) for name in names]  # type: ignore[attr-defined]

    def clean(self) -> dict[str, Any]:
        return self.cleaned_data | {"combine": usable_in(self.study)}


def export(request: Request, study: str) -> HttpResponse:
    found = permissions.study_for(request.user, study, permissions.READERS)
    jobs = list(downloads.exports_of(request.user, found)[:8])
    initial = jobs[0].arguments if jobs else None
    form = ExportForm(request.POST or None, initial=initial)
    results = ResultsForm(found, request.POST or None, initial=initial)
    if form.is_valid() and results.is_valid():
        with errors_on(form):
            table = results.cleaned_data if form.cleaned_data["format"] == "results" else {}
            downloads.start(request.user, found, ExportOptions(**form.cleaned_data, **table))
            return redirect("export", study)
    context = {"study": found, "form": form, "results": results, "jobs": jobs}
    return render(request, "exports/page.html", context)


def download(request: Request, study: str, job_id: int) -> FileResponse:
    file = downloads.file_of(request.user, permissions.study_for(request.user, study), job_id)
    return FileResponse(file.open("rb"), as_attachment=True)


urlpatterns = [
    path("studies/<str:study>/export/", export, name="export"),
    path("studies/<str:study>/export/<int:job_id>/", download, name="export-file"),
]
