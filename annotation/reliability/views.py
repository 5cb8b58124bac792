from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import path, reverse

from annotation.core import permissions
from annotation.core.views import Request
from annotation.domain.agreement.disagreements import CELLS
from annotation.domain.agreement.interval import MIN_UNITS
from annotation.domain.agreement.statistics import PASS_MARK
from annotation.domain.agreement.tally import TOLERANCES
from annotation.models import Coding, Study
from annotation.reliability import figures, pairs, writing
from annotation.reliability.report import next_with_disagreements, reliability
from annotation.reliability.serializers import NextPairQuery, SectionQuery, read
from annotation.studies import studies

MAX_CODER_PAIRS = 50


def _selection(query: QueryDict) -> dict[str, str]:
    names = SectionQuery().get_fields()
    return {name: str(value) for name, value in query.items() if value and name in names}


def report_page(request: Request, study: str) -> HttpResponse:
    found, query = (
        permissions.study_for(request.user, study, permissions.READERS),
        read(SectionQuery, request.GET),
    )
    report = reliability(request.user, found, query["filters"])
    section = report.assisted if query["assisted"] else report.independent
    selection = _selection(request.GET)
    cells = {cell: reverse("disagreements", args=[study], query=selection | {"cell": cell}) for cell in CELLS}
    context = {
        "study": found,
        "report": report,
        "section": section,
        "assisted": query["assisted"],
        "filtered": query["filters"] != pairs.Filters(),
        "selection": urlencode(selection),
        "cells": cells,
        "tolerances": TOLERANCES,
        "min_units": MIN_UNITS,
        "pass_mark": PASS_MARK,
        **_choices(found),
    }
    if section:
        context["coder_pairs"] = sorted(section.coder_pairs, key=lambda pair: -pair.clips)[:MAX_CODER_PAIRS]
        context["methods"] = writing.methods(report, section)
        context["plots"] = figures.plots(section, lambda cell, aus: "&au=".join([cells[cell], *aus]))
    return render(request, "reliability/page.html", context)


def _choices(study: Study) -> dict:
    seconded = study.clips.filter(pk__in=Coding.objects.filter(kind=Coding.Kind.SECOND).values("clip"))
    codings = Coding.objects.filter(clip__in=seconded, kind__in=pairs.COMPARED_KINDS)
    return {
        "subjects": study.subjects.values_list("code", flat=True),
        "tags": studies.tags_in_use(study).values_list("name", flat=True),
        "coders": codings.order_by("coder").values_list("coder", flat=True).distinct(),
    }


def disagreements(request: Request, study: str) -> HttpResponse:
    """Opens the editor on the next pair behind a figure. The editor links back here for the one after."""
    found, query = (
        permissions.study_for(request.user, study, permissions.READERS),
        read(NextPairQuery, request.GET),
    )
    result = next_with_disagreements(request.user, found, **query)
    if not result:
        messages.info(
            request, f"There are no {'more ' if query['start'] else ''}disagreements behind that figure."
        )
        return redirect(reverse("reliability", args=[study], query=_selection(request.GET)))
    number, (first, second) = result
    place = {"coding": first.coding, "first": first.coding, "second": second.coding, "start": number + 1}
    address = urlencode({**_selection(request.GET), "au": query["au"], "cell": query["cell"], **place}, True)
    return redirect(f"{permissions.clip_for(request.user, first.clip).get_absolute_url()}?{address}")


urlpatterns = [
    path("studies/<str:study>/reliability/", report_page, name="reliability"),
    path("studies/<str:study>/reliability/disagreements/", disagreements, name="disagreements"),
]
