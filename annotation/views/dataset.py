from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path, reverse

from annotation import access, studies
from annotation.domain.errors import UserError
from annotation.exploring import index
from annotation.exploring.overview import overview
from annotation.exploring.queries import ScopeQuery, SearchQuery
from annotation.exploring.question import parse_question
from annotation.exploring.scope import Scope, scope_for
from annotation.exploring.searching import search
from annotation.exploring.tables import MEASURES, Tables
from annotation.media.views import VIEWS, WHOLE_FRAME
from annotation.reliability.queries import read
from annotation.views import Request, page_of

SUBJECTS_A_PAGE, PICTURES_A_PAGE = 25, 48


def _context(request: Request, scope: Scope) -> dict[str, Any]:
    return {
        **scope._asdict(),
        "job": index.catch_up(request.user, scope.study),
        "subjects": scope.study.subjects.values_list("code", flat=True),
        "tags": studies.tags_in_use(scope.study).values_list("name", flat=True),
    }


def dataset(request: Request, study: str) -> HttpResponse:
    filters = read(ScopeQuery, request.GET)
    scope = scope_for(request.user, access.study_for(request.user, study), **filters)
    context = _context(request, scope)
    if not context["job"]:
        figures = overview(scope)
        measure = next((name for name in MEASURES if name == request.GET.get("measure")), "events")
        tables = Tables(figures, reverse("dataset-search", args=[study]), filters)
        page = page_of(request, figures.subjects, SUBJECTS_A_PAGE)
        context |= {"figures": figures, "tables": tables, "page": page}
        context |= {"measure": measure, "measures": MEASURES}
        context["by_subject"] = tables.groups("subject", page.object_list, measure)
        context["by_tag"] = tables.groups("tag", figures.tags, measure)
    return render(request, "dataset/overview.html", context)


def sheet(request: Request, study: str) -> HttpResponse:
    query = read(SearchQuery, request.GET)
    found = access.study_for(request.user, study)
    scope = scope_for(request.user, found, query.pop("subject"), query.pop("tag"))
    context = _context(request, scope) | {"views": [*VIEWS, WHOLE_FRAME], "asked": dict(query)}
    if not context["job"]:
        try:
            context["found"] = search(request.user, scope, parse_question(query.pop("q")), **query)
            context["page"] = page_of(request, context["found"], PICTURES_A_PAGE)
        except UserError as error:
            context["problem"] = error
    return render(request, "dataset/sheet.html", context)


urlpatterns = [
    path("studies/<str:study>/dataset/", dataset, name="dataset"),
    path("studies/<str:study>/dataset/frames/", sheet, name="dataset-search"),
]
