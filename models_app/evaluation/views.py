"""The card of a model, the card of an evaluation, and the comparison of several."""

from collections.abc import Iterable
from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.http import urlencode
from django.utils.safestring import SafeString
from django.views.decorators.http import require_POST

from annotation.core import permissions
from annotation.core.plots.drawing import Drawing
from annotation.core.views import Request
from annotation.domain import facs
from annotation.domain.errors import NotAllowed
from annotation.models import Clip, Job, Study
from annotation.reliability.serializers import read
from models_app.evaluation import cards, comparing, evaluating, tracing
from models_app.evaluation.plots import roc
from models_app.evaluation.plots.network import network
from models_app.evaluation.plots.trace import over_time
from models_app.evaluation.serializers import MEASURES, CardQuery, ComparisonQuery
from models_app.models import Evaluation, TrainedModel
from models_app.training import registry
from models_app.training.datasets import DataSelection

FRAMES_SHOWN = 500


def model_card(request: Request, study: str, model_id: int) -> HttpResponse:
    trained = registry.model_for(request.user, permissions.study_for(request.user, study), model_id)
    context: dict[str, Any] = {"study": trained.study, "model": trained, "made": trained}
    if trained.retired:
        return render(request, "evaluation/model.html", context)
    try:
        made = cards.evaluation_of(request.user, trained)
    except NotAllowed as refusal:
        made, context["refusal"] = None, str(refusal)
    graph = cards.graph_of(trained)
    jobs = permissions.visible_jobs(request.user).filter(study=trained.study, kind="evaluate")
    context |= {
        "origin": cards.origin_of(trained),
        "left_to_coder": cards.left_to_coder(trained),
        "outdated": made and not cards.rest_on_the_same_labels(trained, made),
        "job": next(
            (job for job in jobs.order_by("-pk")[:5] if trained.method in job.arguments["methods"]), None
        ),
        "network": graph and network(graph),
        "across_time": graph and any(link.across_time for link in graph.links),
        "expert": graph and any(link.expert for link in graph.links),
        **(_scores(request, made) if made else {}),
        **_trace(request, trained.study, made, trained),
    }
    return render(request, "evaluation/model.html", context)


def evaluation_card(request: Request, study: str, evaluation_id: int) -> HttpResponse:
    found = permissions.study_for(request.user, study)
    made = evaluating.evaluation_for(request.user, found, evaluation_id)
    trained = registry.models_of(request.user, found).filter(method=made.method, retired="")
    context = {
        "study": found,
        "made": made,
        "twin": trained.filter(labels_digest=made.labels_digest).first(),
        **_scores(request, made),
        **_trace(request, found, made, None),
    }
    return render(request, "evaluation/evaluation.html", context)


def _scores(request: Request, made: Evaluation) -> dict[str, Any]:
    measure, coders = read(CardQuery, request.GET)["measure"], comparing.between_coders(request.user, made)
    return {
        "evaluation": made,
        "assisted": _partly_assisted(made),
        "coders": coders,
        "au_rows": [(au, scores, coders and coders.aus.get(au)) for au, scores in made.scores_by_au],
        "measures": MEASURES,
        "measure": measure,
        "subject_rows": [
            (subject, _tinted(scores["aus"][au][measure] for au in made.aus))
            for subject, scores in sorted(made.scores_today["subjects"].items())
        ],
        "rocs": _rocs(made.aus, {made.method: made}),
    }


def _partly_assisted(made: Evaluation) -> bool:
    unassisted = made.scores["unassisted"]
    return bool(unassisted) and unassisted["clips"] < made.clip_count


def _tinted(values: Iterable[float | None]) -> SafeString:
    """Table cells. A template would take 100 ms over those of 200 subjects."""
    cells = (
        '<td class="muted">–</td>'
        if value is None
        else f'<td style="--share: {max(value, 0):.2f}">{value:.2f}</td>'
        for value in values
    )
    return SafeString("".join(cells))


def _curve(label: str, made: Evaluation, au: str) -> roc.Curve:
    """An AU of one subject is tested only in the fold that could not learn it, so it has no curve."""
    scores = made.scores["aus"].get(au)
    alone = scores and scores["subjects"] == 1 and not made.within_subject
    return roc.Curve(label, scores if scores and scores["roc"] and not alone else None)


def _rocs(aus: list[str], evaluations: dict[str, Evaluation]) -> list[tuple[str, Drawing]]:
    curves = {au: [_curve(label, made, au) for label, made in evaluations.items()] for au in aus}
    return [
        (au, roc.roc(own, f"ROC of {facs.label(au)}"))
        for au, own in curves.items()
        if any(curve.scores for curve in own)
    ]


def _trace(
    request: Request, study: Study, made: Evaluation | None, trained: TrainedModel | None
) -> dict[str, Any]:
    """No clip is shown unasked, since whoever has seen one can no longer code it blind."""
    asked = read(CardQuery, request.GET)
    subjects = study.subjects.filter(allows_coding=True).values_list("code", flat=True)
    codes = [code for code in subjects if trained or (made and code in made.scores_today["subjects"])]
    subject = asked["subject"] if asked["subject"] in codes else next(iter(codes), "")
    clips = tracing.traceable(study).filter(subject__code=subject).order_by("name")
    clip = clips.filter(name=asked["clip"]).select_related("subject").first()
    context = {
        "codes": codes,
        "subject": subject,
        "names": clips.values_list("name", flat=True),
        "clip": clip,
    }
    if clip is None:
        return context
    try:
        trace = tracing.held_out_trace(request.user, made, clip) if made else None
        if trained and not trace:
            trace = tracing.model_trace(request.user, trained, clip)
    except NotAllowed as refusal:
        return context | {"hidden": str(refusal)}
    if trace:
        return context | _window(trace, asked["frame"])
    return context | {"run": trained and _last_run(request, trained, clip)}


def _window(trace: tracing.Trace, frame: int) -> dict[str, Any]:
    count = len(trace.probabilities)
    first = max(0, min(frame, count - FRAMES_SHOWN))
    after = min(first + FRAMES_SHOWN, count)
    return {
        "trace": trace,
        "curves": over_time(trace, slice(first, after)),
        "first": first,
        "last": after - 1,
        "earlier": max(0, first - FRAMES_SHOWN) if first else None,
        "later": after if after < count else None,
    }


def _last_run(request: Request, trained: TrainedModel, clip: Clip) -> Job | None:
    jobs = permissions.visible_jobs(request.user).filter(kind="trace", clip=clip, arguments__model=trained.pk)
    return jobs.order_by("pk").last()


@require_POST
def run_on_clip(request: Request, study: str, model_id: int, clip_id: int) -> HttpResponse:
    trained = registry.model_for(request.user, permissions.study_for(request.user, study), model_id)
    clip = permissions.clip_for(request.user, clip_id)
    tracing.run_later(request.user, trained, clip)
    query = urlencode({"subject": clip.subject.code, "clip": clip.name})
    return redirect(f"{reverse('model', args=[study, model_id])}?{query}#trace")


@require_POST
def evaluate_model(request: Request, study: str, model_id: int) -> HttpResponse:
    trained = registry.model_for(request.user, permissions.study_for(request.user, study), model_id)
    evaluating.evaluate_later(
        request.user, trained.study, [trained.method], DataSelection(**trained.selection)
    )
    return redirect("model", study, model_id)


def comparison(request: Request, study: str) -> HttpResponse:
    found, asked = permissions.study_for(request.user, study), read(ComparisonQuery, request.GET)
    compared = comparing.compare(request.user, found, asked["evaluation"], asked["reference"])
    entries, coders = compared.entries, compared.coders
    plotted = {entry.label: entry.evaluation for entry in entries[: roc.MAX_CURVES]}
    context = {
        "study": found,
        "comparison": compared,
        "model_labelled": any(entry.evaluation.model_labelled for entry in entries),
        "rows": [
            (entry, _tinted(entry.evaluation.scores["aus"].get(au, {}).get("f1") for au in compared.aus))
            for entry in entries
        ],
        "coders": coders,
        "coder_cells": coders and _tinted(map(coders.aus.get, compared.aus)),
        "assisted": any(_partly_assisted(entry.evaluation) for entry in entries),
        "rocs": _rocs(compared.aus, plotted),
        "legend": roc.legend(list(plotted)),
        "plotted": len(plotted),
    }
    return render(request, "evaluation/comparison.html", context)


_MODELS = "studies/<str:study>/models/"
urlpatterns = [
    path(_MODELS + "<int:model_id>/", model_card, name="model"),
    path(_MODELS + "<int:model_id>/evaluate/", evaluate_model, name="evaluate-model"),
    path(_MODELS + "<int:model_id>/clips/<int:clip_id>/", run_on_clip, name="run-model"),
    path(_MODELS + "evaluations/<int:evaluation_id>/", evaluation_card, name="evaluation"),
    path(_MODELS + "comparison/", comparison, name="comparison"),
]
