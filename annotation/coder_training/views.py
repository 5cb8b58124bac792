from django import forms
from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from annotation.assignment import assignment, progress
from annotation.coder_training import trainees
from annotation.core import permissions
from annotation.core.views import Request, errors_on, page_of
from annotation.domain.agreement.statistics import PASS_MARK
from annotation.domain.errors import NotFound
from annotation.models import Coding
from annotation.reliability.pairs import COMPARED_KINDS
from annotation.studies import clip_search


class TraineeForm(forms.Form):
    coder = forms.CharField(error_messages={"required": "Choose a trainee."})


class GoldForm(forms.Form):
    unmark = forms.BooleanField(required=False)


def trainees_page(request: Request, study: str) -> HttpResponse:
    found = permissions.study_for(request.user, study, permissions.LEADS)
    form = TraineeForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            name = form.cleaned_data["coder"]
            given = trainees.give_practice(request.user, found, name)
            messages.success(
                request, f"{name} has {given} new practice clip{pluralize(given)} in their queue."
            )
            return redirect("trainees", study)
    eligible = Q(status=Coding.Status.SUBMITTED, kind__in=[*COMPARED_KINDS, Coding.Kind.CONSENSUS]) | Q(
        gold=True
    )
    codings = permissions.visible_codings(request.user).filter(eligible, clip__study=found)
    if words := request.GET.get("q"):
        codings = codings.filter(clip__in=clip_search.find_clips(request.user, found, words))
    ordered = codings.order_by("-gold", "clip__subject__code", "clip__name", "kind")
    page = page_of(request, ordered.values_list("pk", flat=True), 25)
    context = {
        "study": found,
        "form": form,
        "results": trainees.results(request.user, found),
        "coders": assignment.coders_of(found),
        "gold_count": trainees.gold_codings(found).count(),
        "page": page,
        "codings": progress.described(list(page)),
        "pass_mark": PASS_MARK,
    }
    return render(request, "coder_training/page.html", context)


@require_POST
def mark_gold(request: Request, coding_id: int) -> HttpResponse:
    coding = permissions.coding_for(request.user, coding_id)
    if (form := GoldForm(request.POST)).is_valid():
        trainees.set_gold(request.user, coding, not form.cleaned_data["unmark"])
    return redirect(reverse("trainees", args=[coding.clip.study.name], query=request.GET))


def practice(request: Request, study: str, member: str) -> HttpResponse:
    found = permissions.study_for(request.user, study)
    results = trainees.results(request.user, found, member)
    if not results:
        raise NotFound(f"There are no practice results for {member} that you can see.")
    return render(
        request,
        "coder_training/practice.html",
        {"study": found, "result": results[0], "pass_mark": PASS_MARK},
    )


urlpatterns = [
    path("studies/<str:study>/trainees/", trainees_page, name="trainees"),
    path("studies/<str:study>/trainees/<str:member>/", practice, name="practice"),
    path("codings/<int:coding_id>/gold/", mark_gold, name="mark-gold"),
]
