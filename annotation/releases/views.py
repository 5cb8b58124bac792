from django.contrib import messages
from django.http import FileResponse, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from annotation.core import permissions
from annotation.core.views import Request, errors_on, page_of
from annotation.models import Release
from annotation.releases import comparing, making, using
from annotation.releases.forms import ReleaseForm, RetireForm


def _release(request: Request, study: str, release_id: int) -> Release:
    return using.release_in(request.user, permissions.study_for(request.user, study), release_id)


def releases(request: Request, study: str) -> HttpResponse:
    found = permissions.study_for(request.user, study, permissions.READERS)
    form = ReleaseForm(found, request.POST or None)
    if form.is_valid():
        with errors_on(form):
            making.start(request.user, found, **form.cleaned_data)
            return redirect("releases", study)
    held, left_out = making.consents(found)
    latest = permissions.visible_jobs(request.user).filter(study=found, kind="release").last()
    context = {"study": found, "form": form, "held": held, "left_out": left_out, "job": latest}
    return render(request, "releases/list.html", context | {"page": page_of(request, found.releases.all())})


def release(request: Request, study: str, release_id: int) -> HttpResponse:
    found = _release(request, study, release_id)
    return _release_page(request, found, RetireForm())


def _release_page(request: Request, release: Release, form: RetireForm) -> HttpResponse:
    using.pass_gate(request.user, release)
    context = {
        "study": release.study,
        "release": release,
        "form": form,
        "earlier": comparing.release_before(release),
        "not_sharing": using.not_sharing(release),
    }
    return render(request, "releases/release.html", context, status=400 if form.errors else 200)


def changes(request: Request, study: str, release_id: int) -> HttpResponse:
    found = _release(request, study, release_id)
    return render(request, "releases/changes.html", {"changes": comparing.changes_in(request.user, found)})


def download(request: Request, study: str, release_id: int) -> FileResponse:
    file, name = using.download(request.user, _release(request, study, release_id))
    return FileResponse(file.open("rb"), as_attachment=True, filename=name)


@require_POST
def retire(request: Request, study: str, release_id: int) -> HttpResponse:
    found, form = _release(request, study, release_id), RetireForm(request.POST)
    if not form.is_valid():
        return _release_page(request, found, form)
    using.retire(request.user, found, **form.cleaned_data)
    messages.success(request, f"{'Erased' if found.erased else 'Retired'} the release {found}.")
    return redirect("releases", study)


urlpatterns = [
    path("studies/<str:study>/releases/", releases, name="releases"),
    path("studies/<str:study>/releases/<int:release_id>/", release, name="release"),
    path("studies/<str:study>/releases/<int:release_id>/changes/", changes, name="release-changes"),
    path("studies/<str:study>/releases/<int:release_id>/file/", download, name="release-file"),
    path("studies/<str:study>/releases/<int:release_id>/retire/", retire, name="retire-release"),
]
