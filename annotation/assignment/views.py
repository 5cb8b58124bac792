from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.db.models import Sum
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from annotation.assignment import assignment, progress
from annotation.coding import managing
from annotation.core import permissions
from annotation.core.views import Request, cleaned, errors_on, page_of
from annotation.domain.errors import Conflict, UserError
from annotation.models import Coding, Plan, Role, Study


class PercentField(forms.FloatField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, max_value=100, **options)

    def clean(self, value: Any) -> float:
        return super().clean(value) / 100


class PlanForm(forms.Form):
    coders = forms.MultipleChoiceField(label="Who codes", widget=forms.CheckboxSelectMultiple, required=False)
    check_share = PercentField(
        label="Percent for double coding",
        help_text="A random sample across subjects and tags. Both coders work blind, without suggestions.",
    )
    unassisted_share = PercentField(
        label="Percent of the rest coded without suggestions",
        help_text="These show what suggestions save, and keep coders from telling which are coded twice.",
    )
    afresh = forms.BooleanField(required=False, label="Also assign again the clips that nobody has started")


class WorkFilterForm(forms.Form):
    STATUSES = [status for status in Coding.Status.values if status != Coding.Status.SUGGESTED]

    q = forms.CharField(required=False)
    coder = forms.CharField(required=False)
    status = forms.CharField(required=False)


class DiscardAllForm(WorkFilterForm):
    coder = forms.CharField()
    count = forms.IntegerField()


class ManageForm(forms.Form):
    ACTIONS = ("reassign", "take-over", "reopen", "release", "discard", "reinstate")

    action = forms.ChoiceField(choices=[(action, action) for action in ACTIONS])
    coder = forms.CharField(required=False)
    from_queue = forms.BooleanField(required=False)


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
            messages.success(request, "The clips are assigned. New ones will be assigned as they arrive.")
            return redirect("progress", study)
    totals = progress.study_progress(request.user, found)
    filters = cleaned(WorkFilterForm(request.GET))
    page = page_of(
        request, progress.find_work(request.user, found, **filters).values_list("pk", flat=True), 25
    )
    context = {
        "study": found,
        "has_plan": plan and plan.coders.exists(),
        "form": form,
        "progress": totals,
        "page": page,
        "work": progress.described(list(page)),
        "names": progress.names_in(found, totals),
        "coders": list(assignment.coders_of(found).values_list("username", flat=True)),
        "statuses": WorkFilterForm.STATUSES,
        "filters": filters,
    }
    return render(request, "assignment/progress.html", context)


@require_POST
def manage_coding(request: Request, coding_id: int) -> HttpResponse:
    coding = assignment.coding_to_manage(request.user, coding_id)
    asked = cleaned(ManageForm(request.POST))
    try:
        messages.success(request, _manage(request.user, coding, asked["action"], asked["coder"]))
    except UserError as error:
        messages.error(request, str(error))
    if asked["action"] == "take-over" and coding.user == request.user:
        return redirect(coding.clip)
    page = "queue" if asked["from_queue"] else "progress"
    return redirect(reverse(page, args=[coding.clip.study.name], query=request.GET))


def _manage(user: User, coding: Coding, action: str, coder: str) -> str:
    match action:
        case "release":
            managing.release(user, coding)
            return f"{coding.clip} is no longer in {coding.coder}'s queue."
        case "discard":
            managing.discard(user, coding.clip.study, Coding.objects.filter(pk=coding.pk))
            return f"{coding} is discarded. To bring it back, list the discarded codings."
        case "reinstate":
            managing.reinstate(user, coding)
            return f"{coding} is back."
        case "reopen":
            managing.reopen(user, coding)
            return f"{coding} is open again. Its last submission stands until the next."
        case "take-over":
            managing.take_over(user, coding)
        case "reassign":
            assignment.reassign(user, coding, coder)
    return f"{coding.clip} is now in {coding.coder}'s queue."


@require_POST
def discard_all(request: Request, study: str) -> HttpResponse:
    """All that the list shows of one coder, which is how a wrong import is taken back."""
    found = permissions.study_for(request.user, study, permissions.LEADS)
    asked = cleaned(DiscardAllForm(request.POST))
    listed, codings = asked.pop("count"), progress.find_work(request.user, found, **asked)
    if codings.count() != listed:
        raise Conflict("The list has changed since you saw it, so nothing was discarded.")
    count = managing.discard(request.user, found, codings)
    messages.success(request, f"Discarded {count:,} coding{pluralize(count)} by {asked['coder']}.")
    return redirect("progress", study)


def queue(request: Request, study: str) -> HttpResponse:
    found = permissions.study_for(request.user, study, permissions.CODERS)
    waiting, own = assignment.queue(request.user, found), assignment.work_in(found).filter(user=request.user)
    if first := waiting.first():
        from annotation.playback import ahead

        ahead.want(first.clip)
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
    path("studies/<str:study>/progress/discard-all/", discard_all, name="discard-all"),
    path("studies/<str:study>/queue/", queue, name="queue"),
    path("codings/<int:coding_id>/manage/", manage_coding, name="manage-coding"),
]
