from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Sum
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from annotation.assignment import assignment, progress
from annotation.coding import editing
from annotation.core import permissions
from annotation.core.views import Request, errors_on, page_of
from annotation.domain.errors import UserError
from annotation.models import Coding, Plan, Role, Study


class PercentField(forms.FloatField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, max_value=100, **options)

    def clean(self, value: Any) -> float:
        return super().clean(value) / 100


class PlanForm(forms.Form):
    coders = forms.MultipleChoiceField(
        label="Who codes",
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one."},
    )
    check_share = PercentField(
        label="Percent coded twice",
        help_text="Drawn at random across subjects and tags. Both coders work blind, without suggestions.",
    )
    unassisted_share = PercentField(
        label="Percent of the rest coded without suggestions",
        help_text="These show what suggestions save, and keep coders from telling which clips are checks.",
    )
    afresh = forms.BooleanField(
        required=False, label="Also share out again the clips that nobody has started"
    )


def _plan_form(request: Request, study: Study, plan: Plan | None) -> PlanForm:
    everyone = assignment.coders_of(study)
    ticked = plan.coders.all() if plan else None
    shares = {
        "check_share": f"{(plan if plan and ticked else Plan()).check_share * 100:g}",
        "unassisted_share": f"{(plan or Plan()).unassisted_share * 100:g}",
    }
    ticked = ticked or everyone.filter(pk__in=study.memberships.filter(role=Role.CODER).values("user"))
    form = PlanForm(request.POST or None, initial={"coders": [user.username for user in ticked], **shares})
    form.fields["coders"].choices = [(user.username,) * 2 for user in everyone]  # type: ignore[attr-defined]
    return form


def progress_page(request: Request, study: str) -> HttpResponse:
    found = permissions.study_for(request.user, study, permissions.LEADS)
    plan = assignment.plan_of(found)
    form = _plan_form(request, found, plan)
    if form.is_valid():
        with errors_on(form):
            assignment.share_out(request.user, found, **form.cleaned_data)
            messages.success(request, "The clips are shared out. New ones will be shared out as they arrive.")
            return redirect("progress", study)
    totals = progress.study_progress(request.user, found)
    filters = {name: request.GET.get(name, "") for name in ("q", "coder", "status")}
    page = page_of(
        request, progress.find_work(request.user, found, **filters).values_list("pk", flat=True), 25
    )
    context = {
        "study": found,
        "shared_out": plan and plan.coders.exists(),
        "form": form,
        "progress": totals,
        "page": page,
        "work": progress.described(list(page)),
        "names": [row.coder for row in totals.coders],
        "coders": list(assignment.coders_of(found).values_list("username", flat=True)),
        "statuses": [Coding.Status.NOT_STARTED, Coding.Status.IN_PROGRESS, Coding.Status.SUBMITTED],
    }
    return render(request, "assignment/progress.html", context)


@require_POST
def manage_coding(request: Request, coding_id: int) -> HttpResponse:
    coding = assignment.coding_to_manage(request.user, coding_id)
    try:
        messages.success(request, _manage(request, coding))
    except UserError as error:
        messages.error(request, str(error))
    page = "queue" if "from_queue" in request.POST else "progress"
    return redirect(reverse(page, args=[coding.clip.study.name], query=request.GET))


def _manage(request: Request, coding: Coding) -> str:
    if "reopen" in request.POST:
        editing.reopen(request.user, coding)
        return f"{coding.clip} is back in {coding.coder}'s queue."
    if "release" in request.POST:
        assignment.release(request.user, coding)
        return f"{coding.clip} is no longer in {coding.coder}'s queue."
    coding = assignment.reassign(request.user, coding, request.POST.get("coder", ""))
    return f"{coding.clip} is now in {coding.coder}'s queue."


def queue(request: Request, study: str) -> HttpResponse:
    found = permissions.study_for(request.user, study, permissions.CODERS)
    waiting, own = assignment.queue(request.user, found), assignment.work_in(found).filter(user=request.user)
    context = {
        "study": found,
        "page": page_of(request, waiting),
        "seconds_left": waiting.aggregate(seconds=Sum("clip__duration"))["seconds"],
        "submitted": own.filter(status=Coding.Status.SUBMITTED).count(),
        "has_practised": own.filter(kind=Coding.Kind.PRACTICE, status=Coding.Status.SUBMITTED).exists(),
    }
    return render(request, "assignment/queue.html", context)


urlpatterns = [
    path("studies/<str:study>/progress/", progress_page, name="progress"),
    path("studies/<str:study>/queue/", queue, name="queue"),
    path("codings/<int:coding_id>/manage/", manage_coding, name="manage-coding"),
]
