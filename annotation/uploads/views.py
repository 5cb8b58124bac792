from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_GET, require_POST

from annotation.core import permissions
from annotation.core.views import Request
from annotation.media.parts import EDGE_BYTES
from annotation.recordings import preparing
from annotation.uploads import uploads


@require_GET
def add_clips(request: Request, study: str) -> HttpResponse:
    found = permissions.study_for(request.user, study, permissions.LEADS)
    unfinished = found.uploads.filter(user=request.user, job=None).order_by("-pk")[:20]
    context = {
        "study": found,
        "subjects": found.subjects.values_list("code", flat=True),
        "unfinished": [(upload, uploads.received(upload)) for upload in unfinished],
        "rules": {
            "url": reverse("api:uploads", args=[found.name]),
            "edgeBytes": EDGE_BYTES,
            "pieceBytes": uploads.PIECE_BYTES,
        },
    }
    return render(request, "uploads/page.html", context)


@require_POST
def prepare_again(request: Request, clip_id: int) -> HttpResponse:
    clip = permissions.clip_for(request.user, clip_id)
    preparing.prepare_later(request.user, clip)
    return redirect(clip.study)


urlpatterns = [
    path("studies/<str:study>/add-clips/", add_clips, name="add-clips"),
    path("clips/<int:clip_id>/prepare/", prepare_again, name="prepare-again"),
]
