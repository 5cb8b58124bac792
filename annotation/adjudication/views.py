from django.db.models import Prefetch, prefetch_related_objects
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from annotation.adjudication import adjudication
from annotation.core import permissions
from annotation.core.views import Request, page_of
from annotation.models import Coding


def adjudication_page(request: Request, study: str) -> HttpResponse:
    found = permissions.study_for(request.user, study, permissions.LEADS)
    clips = adjudication.clips_to_settle(request.user, found)
    page = page_of(request, clips)
    compared = Prefetch("codings", adjudication.submitted_codings(Coding.objects.all()), "compared")
    prefetch_related_objects(list(page), compared)
    stages = list(clips.values_list("stage", flat=True))  # type: ignore[misc]
    context = {
        "study": found,
        "page": page,
        "left": len(stages) - stages.count(Coding.Status.SUBMITTED),
        "outdated": stages.count(adjudication.OUTDATED),
    }
    return render(request, "adjudication/page.html", context)


def adjudicate(request: Request, study: str, clip_id: int) -> HttpResponse:
    clips = permissions.study_for(request.user, study, permissions.LEADS).clips.all()
    clip = permissions.get_or_404(clips, "such clip", pk=clip_id)
    return redirect(f"{clip.get_absolute_url()}?coding={adjudication.consensus_of(request.user, clip).pk}")


urlpatterns = [
    path("studies/<str:study>/adjudication/", adjudication_page, name="adjudication"),
    path("studies/<str:study>/adjudication/<int:clip_id>/", adjudicate, name="adjudicate"),
]
