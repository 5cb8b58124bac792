from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from annotation import access
from annotation.domain.errors import NotAllowed, UserError
from annotation.models import Job, Study
from annotation.views import Request
from models_app import evaluating, examples, prefill, shelf, training
from models_app.learning.methods import METHODS
from models_app.learning.rules.table import NO_LABEL_DEFAULT

SHOWN = 20


def models(request: Request, study: str) -> HttpResponse:
    found = access.study_for(request.user, study, access.READERS)
    context = {
        "study": found,
        "methods": METHODS.values(),
        "active": shelf.active_model(found),
        "untrained": NO_LABEL_DEFAULT,
        "models": shelf.models_of(request.user, found)[:SHOWN],
        "coded": examples.curated(found).count(),
        "open": prefill.open_clips(found).count(),
        "jobs": _latest_jobs(request, found),
    }
    try:
        context["evaluations"] = list(
            evaluating.evaluations_of(request.user, found).select_related("study")[:SHOWN]
        )
    except NotAllowed as refusal:
        context["refusal"] = str(refusal)
    return render(request, "models/page.html", context)


def _latest_jobs(request: Request, study: Study) -> list[Job]:
    jobs = access.visible_jobs(request.user).filter(study=study).order_by("-pk")
    return [job for kind in ("train", "evaluate", "prefill") if (job := jobs.filter(kind=kind).first())]


@require_POST
def start(request: Request, study: str) -> HttpResponse:
    found, method = access.study_for(request.user, study, access.LEADS), request.POST.get("method", "")
    try:
        if "train" in request.POST:
            training.train_later(request.user, found, method)
        elif "evaluate" in request.POST:
            evaluating.evaluate_later(request.user, found, [method])
        else:
            prefill.prefill_later(request.user, found)
    except UserError as error:
        messages.error(request, str(error))
    return redirect("models", found.name)


@require_POST
def activate(request: Request, study: str, model_id: int) -> HttpResponse:
    shelf.activate(
        request.user, shelf.model_for(request.user, access.study_for(request.user, study), model_id)
    )
    return redirect("models", study)


urlpatterns = [
    path("studies/<str:study>/models/", models, name="models"),
    path("studies/<str:study>/models/start/", start, name="start-learning"),
    path("studies/<str:study>/models/<int:model_id>/activate/", activate, name="activate-model"),
]
