from typing import Any
from urllib.parse import urlencode

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from annotation.core import permissions
from annotation.core.views import Request, cleaned, errors_on, field_of, page_of
from annotation.domain.results.combinations import EXAMPLES, PSPI, PSPI_CODES
from annotation.models import SavedCombination, Study, Submission
from annotation.reliability.serializers import read
from annotation.results import combinations, repeats
from annotation.results.agreement import COMPARED_MEASURES, CodeAgreement, coders_in, score_agreement
from annotation.results.figures import SHOWN, Figures
from annotation.results.labels import final_labels
from annotation.results.serializers import AgreementQuery, PageQuery
from annotation.results.summary import MAX_GROUPS, Summary

ROWS_A_PAGE = 20
ROWS = {"subjects": "Each subject", "clips": "Each trial", "groups": "Subjects pooled"}


class CombinationForm(forms.Form):
    text = field_of(SavedCombination, "text", label="Combination")


class RepeatsForm(forms.Form):
    coder = forms.ChoiceField()
    count = forms.IntegerField(label="Clips", min_value=1, max_value=repeats.MAX_REPEATS, initial=20)
    days = forms.IntegerField(
        label="Coded at least this many days ago",
        min_value=0,
        max_value=repeats.MAX_DAYS,
        initial=repeats.USUAL_DAYS,
    )

    def __init__(self, study: Study, *arguments: Any) -> None:
        super().__init__(*arguments)
        names = permissions.coders_of(study).values_list("username", "username")
        self.fields["coder"].choices = list(names)  # type: ignore[attr-defined]


def _showing(request: Request, study: Study, code: str) -> HttpResponse:
    """The page as it was, with another code."""
    query = request.GET.copy()
    query["code"] = code
    return redirect(f"{reverse('results', args=[study.name])}?{query.urlencode()}")


def results(request: Request, study: str) -> HttpResponse:
    found = permissions.study_for(request.user, study, permissions.READERS)
    form = CombinationForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            return _showing(request, found, combinations.save(request.user, found, **form.cleaned_data).name)
    query, labels = read(PageQuery, request.GET), final_labels(request.user, found)
    context: dict[str, Any] = {"study": found, "form": form, "labels": labels}
    if labels.coded_count:
        rows = query.pop("rows")
        context |= _figures(request, Figures(Summary(labels, **query), rows))
    return render(request, "results/page.html", context)


def _figures(request: Request, figures: Figures) -> dict[str, Any]:
    summary, study = figures.summary, figures.summary.labels.study
    page = page_of(request, range(len(figures.pooling)), ROWS_A_PAGE)
    wanted = {
        "combine": [*combinations.usable_in(study), *request.GET.getlist("combine")],
        "by": [factor.name for factor in figures.pooling.factors],
        "bin_s": [summary.bin_s] if summary.bin_s else [],
    }
    compared = [factor.name for factor in summary.compared]
    has_pspi = any(combination.is_pspi for combination in summary.combinations)
    return {
        "summary": summary,
        "figures": figures,
        "page": page,
        "table": figures.table(list(page)),
        "download": urlencode(wanted, doseq=True),
        "measures": {name: SHOWN[name] for name in COMPARED_MEASURES},
        "headings": [measure.heading for measure in SHOWN.values()],
        "compared": [*compared, "", ""][:2],
        "row_choices": {name: title for name, title in ROWS.items() if compared or name != "groups"},
        "saved": combinations.saved_in(study),
        "offered": PSPI if set(PSPI_CODES) <= set(study.aus) and not has_pspi else "",
        "clip_count": len(summary.labels.codings),
        "examples": EXAMPLES,
        "attributes": summary.labels.factors.attributes,
        "comparable": summary.labels.factors.comparable,
        "extra": request.GET.getlist("combine"),
        "max_groups": MAX_GROUPS,
    }


@require_POST
def forget_combination(request: Request, study: str) -> HttpResponse:
    found = permissions.study_for(request.user, study)
    combinations.forget(request.user, found, **cleaned(CombinationForm(request.POST)))
    return _showing(request, found, request.GET.get("code", ""))


def _side_by_side(code: CodeAgreement) -> str:
    """The editor, on the two codings that differ most."""
    stored = Submission.objects.select_related("coding__clip__subject", "coding__clip__study").defer("rows")
    first, second = (stored.get(pk=pk).coding for pk in code.widest[1:])
    query = {
        "coding": first.pk,
        "first": first.pk,
        "second": second.pk,
        "within": 1,
        "au": code.combination.codes,
    }
    return f"{first.clip.get_absolute_url()}?{urlencode(query, doseq=True)}"


def agreement(request: Request, study: str) -> HttpResponse:
    found = permissions.study_for(request.user, study, permissions.READERS)
    query, form = read(AgreementQuery, request.GET), RepeatsForm(found, request.POST or None)
    if form.is_valid():
        with errors_on(form):
            count = repeats.assign(request.user, found, **form.cleaned_data)
            messages.success(
                request,
                f"Put {count:,} clip{'s' * (count != 1)} in {form.cleaned_data['coder']}'s queue again.",
            )
            return redirect(request.get_full_path())
    figures = score_agreement(request.user, found, **query)
    coders = {name: query[name] for name in ("coder", "other") if query[name]}
    links = (
        _side_by_side(code)
        if query["within"]
        else reverse("disagreements", args=[study], query=coders | {"au": code.combination.codes})
        for code in figures.codes
    )
    context = {
        "study": found,
        "asked": query,
        "form": form,
        "waiting": repeats.repeats_in(found).filter(submitted_at=None).count(),
        "agreement": figures,
        "rows": list(zip(figures.codes, links, strict=True)),
        "headings": [SHOWN[name].heading for name in COMPARED_MEASURES],
        "coders": coders_in(found),
    }
    return render(request, "results/agreement.html", context)


urlpatterns = [
    path("studies/<str:study>/results/", results, name="results"),
    path("studies/<str:study>/results/forget/", forget_combination, name="forget-combination"),
    path("studies/<str:study>/results/agreement/", agreement, name="score-agreement"),
]
