from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path, reverse

from annotation.core import permissions
from annotation.core.views import Request, page_of
from annotation.dataset import index
from annotation.dataset.overview import overview
from annotation.dataset.scope import Scope, scope_for
from annotation.dataset.searching import question_in, search
from annotation.dataset.serializers import ScopeQuery, SearchQuery
from annotation.dataset.tables import MEASURES, Tables
from annotation.domain.errors import UserError
from annotation.media.crops import VIEWS, WHOLE_FRAME
from annotation.reliability.serializers import read
from annotation.studies import studies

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
    scope = scope_for(request.user, permissions.study_for(request.user, study), **filters)
    context = _context(request, scope)
    if not context["job"]:
        figures = overview(scope)
        measure = next((name for name in MEASURES if name == request.GET.get("measure")), "events")
        names = dict(scope.study.codes.values_list("code", "name"))
        tables = Tables(figures, reverse("dataset-search", args=[study]), filters, names)
        page = page_of(request, figures.subjects, SUBJECTS_A_PAGE)
        context |= {"figures": figures, "tables": tables, "page": page}
        context |= {"measure": measure, "measures": MEASURES}
        context["by_subject"] = tables.groups("subject", page.object_list, measure)
        context["by_tag"] = tables.groups("tag", figures.tags, measure)
    return render(request, "dataset/overview.html", context)


def sheet(request: Request, study: str) -> HttpResponse:
    query = read(SearchQuery, request.GET)
    found = permissions.study_for(request.user, study)
    scope = scope_for(request.user, found, query.pop("subject"), query.pop("tag"))
    context = _context(request, scope) | {"views": [*VIEWS, WHOLE_FRAME], "asked": dict(query)}
    if not context["job"]:
        try:
            context["found"] = search(request.user, scope, question_in(found, query.pop("q")), **query)
            context["page"] = page_of(request, context["found"], PICTURES_A_PAGE)
        except UserError as error:
            context["problem"] = error
    return render(request, "dataset/sheet.html", context)


urlpatterns = [
    path("studies/<str:study>/dataset/", dataset, name="dataset"),
    path("studies/<str:study>/dataset/frames/", sheet, name="dataset-search"),
]
