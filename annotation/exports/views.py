from django import forms
from django.http import FileResponse, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from annotation.core import permissions
from annotation.core.views import Request, errors_on
from annotation.exports import downloads
from annotation.exports.run import FORMATS, ExportOptions
from annotation.exports.selection import SOURCES


class ExportForm(forms.Form):
    format = forms.ChoiceField(choices=list(FORMATS.items()), widget=forms.RadioSelect, initial="intervals")
    source = forms.ChoiceField(
        label="Labels", choices=list(SOURCES.items()), widget=forms.RadioSelect, initial=ExportOptions.source
    )
    mark_speech = forms.BooleanField(required=False, label="Mark each event or frame as during speech or not")


def export(request: Request, study: str) -> HttpResponse:
    found = permissions.study_for(request.user, study, permissions.READERS)
    jobs = list(downloads.exports_of(request.user, found)[:8])
    form = ExportForm(request.POST or None, initial=jobs[0].arguments if jobs else None)
    if form.is_valid():
        with errors_on(form):
            downloads.start(request.user, found, ExportOptions(**form.cleaned_data))
            return redirect("export", study)
    return render(request, "exports/page.html", {"study": found, "form": form, "jobs": jobs})


def download(request: Request, study: str, job_id: int) -> FileResponse:
    file = downloads.file_of(request.user, permissions.study_for(request.user, study), job_id)
    return FileResponse(file.open("rb"), as_attachment=True)


urlpatterns = [
    path("studies/<str:study>/export/", export, name="export"),
    path("studies/<str:study>/export/<int:job_id>/", download, name="export-file"),
]
