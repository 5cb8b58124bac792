from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from annotation.assignment import assignment
from annotation.assignment.views import PercentField
from annotation.coding import managing
from annotation.core import permissions
from annotation.core.views import Request, errors_on, page_of
from annotation.domain.errors import UserError
from annotation.models import Plan
from models_app.work_saved import curve, figures, measuring, report
from models_app.work_saved.ratios import MIN_FOR_INTERVAL


class ShareForm(forms.Form):
    share = PercentField(label="Percent of clips coded without suggestions")


def work_saved_page(request: Request, study: str) -> HttpResponse:
    found = permissions.study_for(request.user, study, permissions.READERS)
    plan = assignment.plan_of(found)
    form = ShareForm(request.POST or None, initial={"share": f"{(plan or Plan()).unassisted_share * 100:g}"})
    if form.is_valid():
        with errors_on(form):
            assignment.set_unassisted_share(request.user, found, **form.cleaned_data)
            messages.success(request, "Saved. Clips are sampled now, and as more arrive.")
            return redirect("work-saved", study)
    measuring_job = measuring.catch_up(request.user, found)
    saved = report.work_saved(request.user, found)
    unseen = page_of(request, saved.unseen, 10)
    unseen.object_list = report.efforts_among(found, unseen.object_list)
    context = {
        "study": found,
        "report": saved,
        "plots": figures.plots(saved),
        "form": form,
        "sampling": plan and (plan.unassisted_share or plan.check_share),
        "page": unseen,
        "min_seen_share": report.MIN_SEEN_SHARE,
        "min_codings": MIN_FOR_INTERVAL,
        "measuring": measuring_job,
        "curve_job": permissions.visible_jobs(request.user)
        .filter(study=found, kind="learning_curve")
        .order_by("pk")
        .last(),
    }
    return render(request, "work_saved/page.html", context)


@require_POST
def learning_curve(request: Request, study: str) -> HttpResponse:
    found = permissions.study_for(request.user, study, permissions.LEADS)
    try:
        curve.compute_later(request.user, found)
    except UserError as error:
        messages.error(request, str(error))
        return redirect("work-saved", study)
    return redirect(reverse("work-saved", args=[study], fragment="curve"))


@require_POST
def send_back(request: Request, coding_id: int) -> HttpResponse:
    coding = assignment.coding_to_manage(request.user, coding_id)
    managing.reopen(request.user, coding)
    messages.success(request, f"{coding.clip} is back in {coding.coder}'s queue.")
    return redirect("work-saved", coding.clip.study.name)


urlpatterns = [
    path("studies/<str:study>/proof/", work_saved_page, name="work-saved"),
    path("studies/<str:study>/proof/curve/", learning_curve, name="learning-curve"),
    path("codings/<int:coding_id>/send-back/", send_back, name="send-back"),
]
