"""The Models page: training and evaluating methods, and the lists of what came of it."""

from itertools import groupby
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from annotation.core import permissions
from annotation.core.views import Request, page_of
from annotation.domain.errors import NotAllowed, UserError
from annotation.models import Job, Release, Study
from annotation.models.jobs import ACTIVE_STATES
from models_app.evaluation import evaluating
from models_app.ml.methods.meng2018.table import CNN, FAMILIES, SVM
from models_app.ml.methods.method import DEFAULT, NO_LABELS
from models_app.ml.methods.methods import FUSION, METHODS
from models_app.ml.methods.rules.table import NO_LABEL_DEFAULT
from models_app.models import Evaluation
from models_app.prefill import prefill
from models_app.training import datasets, registry, training
from models_app.training.datasets import DataSelection

MODELS_A_PAGE = 10
LISTS = ("methods", "subjects", "tags", "extra_subjects")


def models(request: Request, study: str) -> HttpResponse:
    found = permissions.study_for(request.user, study, permissions.READERS)
    asked: dict[str, Any] = {"methods": [FUSION.name]}
    problem = ""
    if request.method == "POST":
        permissions.require(request.user, found, permissions.LEADS)
        asked = {name: request.POST.getlist(name) for name in LISTS}
        asked |= {"release": request.POST.get("release", ""), "occluded": "occluded" in request.POST}
        try:
            _start(request, found, **asked)
            return redirect("models", found.name)
        except UserError as error:
            problem = str(error)
    context = {
        "study": found,
        "active": registry.active_model(found),
        "untrained": NO_LABEL_DEFAULT,
        "coded": datasets.curated(found).count(),
        "open": prefill.open_clips(found).count(),
        "jobs": _latest_jobs(request, found),
        "asked": asked,
        "problem": problem,
        **_options(found, asked),
        **_lists(request, found),
    }
    return render(request, "training/page.html", context, status=400 if problem else 200)


@transaction.atomic
def _start(request: Request, study: Study, methods: list[str], occluded: bool, **chosen: Any) -> None:
    """All of the work is asked for, or none of it."""
    if not methods:
        raise UserError("Tick at least one method.")
    choice = DataSelection(**chosen)
    if "train" in request.POST:
        for method in methods:
            training.train_later(request.user, study, method, choice)
    evaluating.evaluate_later(request.user, study, methods, choice, occluded)


def _options(study: Study, asked: dict[str, Any]) -> dict[str, Any]:
    of_group = {
        group: [row for row in METHODS.values() if row.group == group] for group in (DEFAULT, NO_LABELS)
    }
    return {
        "defaults": of_group[DEFAULT],
        "families": {**FAMILIES, NO_LABELS: of_group[NO_LABELS]},
        "quick": " ".join(row.name for row in METHODS.values() if row.classifier not in (CNN, SVM)),
        "others_ticked": bool(set(asked["methods"]) - {FUSION.name}),
        "subjects": list(study.subjects.filter(allows_training=True).values_list("code", flat=True)),
        "tags": list(study.tags.order_by("name").values_list("name", flat=True)),
        "releases": list(study.releases.filter(state=Release.State.READY).values_list("name", flat=True)),
    }


def _lists(request: Request, study: Study) -> dict[str, Any]:
    evaluations: QuerySet[Evaluation]
    try:
        evaluations, refusal = evaluating.evaluations_of(request.user, study), ""
    except NotAllowed as error:
        evaluations, refusal = Evaluation.objects.none(), str(error)
    own = evaluations.filter(
        method=OuterRef("method"), labels_digest=OuterRef("labels_digest"), occluded=False
    )
    trained = registry.models_of(request.user, study).defer("submissions", "graph")
    trained = trained.annotate(mean_f1=Subquery(own.values("mean_f1")[:1])).order_by("-is_active", "-pk")
    page = page_of(request, evaluations.defer("scores"))
    return {
        "models": Paginator(trained, MODELS_A_PAGE).get_page(request.GET.get("models")),
        "page": page,
        "runs": [
            sorted(run, key=lambda made: -(made.mean_f1 or 0))
            for _, run in groupby(page, lambda made: made.run)
        ],
        "refusal": refusal,
    }


def _latest_jobs(request: Request, study: Study) -> list[Job]:
    """Of each kind, the job that is running or next in line, or else the last one, which may have failed."""
    jobs = permissions.visible_jobs(request.user).filter(study=study).defer("arguments", "result")
    latest = []
    for kind in ("train", "evaluate", "prefill"):
        own = jobs.filter(kind=kind).order_by("pk")
        latest.append(own.filter(state__in=ACTIVE_STATES).first() or own.last())
    return [job for job in latest if job]


@require_POST
def start_prefill(request: Request, study: str) -> HttpResponse:
    prefill.prefill_later(request.user, permissions.study_for(request.user, study))
    return redirect("models", study)


@require_POST
def activate(request: Request, study: str, model_id: int) -> HttpResponse:
    trained = registry.model_for(request.user, permissions.study_for(request.user, study), model_id)
    registry.activate(request.user, trained)
    messages.success(request, f"Suggestions now come from {trained}.")
    return redirect("models", study)


@require_POST
def load(request: Request, study: str) -> HttpResponse:
    found = permissions.study_for(request.user, study, permissions.LEADS)
    try:
        if not (file := request.FILES.get("file")):
            raise UserError("Choose a model's zip file.")
        trained = registry.add_from_file(request.user, found, file)
    except UserError as error:
        messages.error(request, str(error))
        return redirect("models", study)
    return redirect("model", study, trained.pk)


urlpatterns = [
    path("studies/<str:study>/models/", models, name="models"),
    path("studies/<str:study>/models/prefill/", start_prefill, name="start-prefill"),
    path("studies/<str:study>/models/load/", load, name="load-model"),
    path("studies/<str:study>/models/<int:model_id>/activate/", activate, name="activate-model"),
]
