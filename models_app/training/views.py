"""The Models page: training and evaluating methods, and the lists of what came of it."""

from itertools import groupby
from typing import Any

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from annotation.core import permissions
from annotation.core.views import Request, errors_on, page_of
from annotation.domain.errors import NotAllowed
from annotation.jobs.jobs import one_run
from annotation.models import Job, Study
from annotation.models.jobs import ACTIVE_STATES
from annotation.releases.using import usable_releases
from models_app.evaluation import evaluating
from models_app.ml.methods.meng2018.table import FAMILIES, SLOW
from models_app.ml.methods.method import DEFAULT, NO_LABELS
from models_app.ml.methods.methods import FUSION, METHODS
from models_app.ml.methods.rules.table import NO_LABEL_DEFAULT
from models_app.models import Evaluation
from models_app.prefill import prefill
from models_app.training import datasets, registry, training
from models_app.training.forms import ModelFileForm, RunForm

MODELS_A_PAGE = 10


def models(request: Request, study: str) -> HttpResponse:
    found = permissions.study_for(request.user, study, permissions.READERS)
    form = RunForm(request.POST if request.method == "POST" else None, initial={"methods": [FUSION.name]})
    if form.is_bound:
        permissions.require(request.user, found, permissions.LEADS)
    if form.is_valid():
        with errors_on(form):
            _start(request.user, found, form)
            return redirect("models", found.name)
    context = {
        "study": found,
        "active": registry.active_model(found),
        "untrained": NO_LABEL_DEFAULT,
        "coded": datasets.curated(found).count(),
        "open": prefill.open_clips(found).count(),
        "jobs": _latest_jobs(request, found),
        "asked": form.ticked,
        "problem": next((errors[0] for errors in form.errors.values()), ""),
        **_options(found, form.ticked),
        **_lists(request, found),
    }
    return render(request, "training/page.html", context, status=400 if form.errors else 200)


@transaction.atomic
@one_run()
def _start(user: User, study: Study, form: RunForm) -> None:
    """All of the work is asked for, or none of it."""
    methods = form.cleaned_data["methods"]
    if form.cleaned_data["train"]:
        for method in methods:
            training.train_later(user, study, method, form.selection)
    evaluating.evaluate_later(user, study, methods, form.selection, form.cleaned_data["occluded"])


def _options(study: Study, asked: dict[str, Any]) -> dict[str, Any]:
    of_group = {
        group: [row for row in METHODS.values() if row.group == group] for group in (DEFAULT, NO_LABELS)
    }
    return {
        "defaults": of_group[DEFAULT],
        "families": {**FAMILIES, NO_LABELS: of_group[NO_LABELS]},
        "quick": " ".join(row.name for row in METHODS.values() if row.classifier not in SLOW),
        "others_ticked": bool(set(asked["methods"]) - {FUSION.name}),
        "subjects": list(study.subjects.filter(allows_training=True).values_list("code", flat=True)),
        "tags": list(study.tags.order_by("name").values_list("name", flat=True)),
        "releases": [release.name for release in usable_releases(study)],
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
    scores = {name: Subquery(own.values(name)[:1]) for name in ("mean_f1", "within_subject")}
    trained = trained.annotate(**scores).order_by("-is_active", "-pk")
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
    form = ModelFileForm(request.POST, request.FILES)
    if form.is_valid():
        with errors_on(form):
            trained = registry.add_from_file(request.user, found, form.cleaned_data["file"])
            return redirect("model", study, trained.pk)
    for errors in form.errors.values():
        messages.error(request, str(errors[0]))
    return redirect("models", study)


urlpatterns = [
    path("studies/<str:study>/models/", models, name="models"),
    path("studies/<str:study>/models/prefill/", start_prefill, name="start-prefill"),
    path("studies/<str:study>/models/load/", load, name="load-model"),
    path("studies/<str:study>/models/<int:model_id>/activate/", activate, name="activate-model"),
]
