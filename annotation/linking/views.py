from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_GET

from annotation.core import permissions
from annotation.core.views import Request, errors_on, page_of
from annotation.domain.names import MAX_LENGTH
from annotation.linking import asking
from annotation.recordings import linked

_HOW = (
    "Paste its full path. On Windows, right-click the folder and choose Copy as path. On a Mac, right-click "
    "it, hold Option, and choose Copy as Pathname."
)


class SearchForm(forms.Form):
    folder = forms.CharField(
        label="Folder to look in", max_length=asking.MAX_FOLDER_LENGTH, required=False, help_text=_HOW
    )


class LinkForm(forms.Form):
    folder = forms.CharField(label="Folder of videos", max_length=asking.MAX_FOLDER_LENGTH, help_text=_HOW)
    names = forms.CharField(
        label="Pattern of the names",
        max_length=100,
        required=False,
        help_text="Only if facslab cannot tell who is who. {subject}_{clip} reads anna_smile.mp4.",
    )
    subject = forms.CharField(label="Subject where none is named", max_length=MAX_LENGTH, required=False)
    confirmed = forms.BooleanField(required=False)


def linked_videos(request: Request, study: str) -> HttpResponse:
    found = permissions.study_for(request.user, study, permissions.LEADS)
    form = SearchForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            asking.find_later(request, found, form.cleaned_data["folder"])
            return redirect("linked-videos", study)
    videos = linked.videos_of(found)
    context = {
        "study": found,
        "form": form,
        "page": page_of(request, videos),
        "lost": sum(video.is_lost for video in videos),
        "job": found.jobs.filter(kind__in=("find_videos", "link_videos")).last(),
        "may_name_folders": asking.may_name_folders(request),
    }
    return render(request, "linking/page.html", context)


@require_GET
def lost_notice(request: Request, study: str) -> HttpResponse:
    """Fetched after the list of clips, which should not wait for a drive to wake."""
    found = permissions.study_for(request.user, study, permissions.LEADS)
    lost = sum(video.is_lost for video in linked.videos_of(found))
    return render(request, "linking/lost.html", {"study": found, "lost": lost})


def link_videos(request: Request, study: str) -> HttpResponse:
    found = permissions.study_for(request.user, study, permissions.LEADS)
    form, preview = LinkForm(request.POST or None), None
    if form.is_valid():
        options = dict(form.cleaned_data)
        folder, confirmed = options.pop("folder"), options.pop("confirmed")
        with errors_on(form):
            if confirmed:
                asking.add_later(request, found, folder, options)
                return redirect("linked-videos", study)
            preview = asking.preview(request, found, folder, options)
    context = {
        "study": found,
        "form": form,
        "preview": preview,
        "may_name_folders": asking.may_name_folders(request),
    }
    return render(request, "linking/add.html", context)


urlpatterns = [
    path("studies/<str:study>/linked-videos/", linked_videos, name="linked-videos"),
    path("studies/<str:study>/linked-videos/lost/", lost_notice, name="lost-videos"),
    path("studies/<str:study>/link-videos/", link_videos, name="link-videos"),
]
