from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from annotation.core import permissions
from annotation.core.views import Request, cleaned
from annotation.domain.errors import UserError
from annotation.models import Job, Study
from models_app.speech_activity import lip_check, report
from models_app.speech_activity.report import SpeechReport


class ReportForm(forms.Form):
    source = forms.ChoiceField(choices=[(source, source) for source in report.SOURCES], required=False)


class StartForm(forms.Form):
    check = forms.BooleanField(required=False)


def _chosen(request: Request, name: str) -> tuple[Study, str]:
    """A source that is not known gives the study's usual one."""
    study, form = permissions.study_for(request.user, name, permissions.READERS), ReportForm(request.GET)
    return study, (form.is_valid() and form.cleaned_data["source"]) or report.default_source(study)


def report_page(request: Request, study: str) -> HttpResponse:
    found, source = _chosen(request, study)
    counted = report.speech_report(request.user, found, source)
    if isinstance(counted, SpeechReport) and "csv" in request.GET:
        attachment = {"Content-Disposition": 'attachment; filename="speech-or-expression.csv"'}
        return HttpResponse(counted.as_csv(), content_type="text/csv", headers=attachment)
    checks = permissions.visible_jobs(request.user).filter(study=found, kind="check_lips")
    context = {
        "study": found,
        "source": source,
        "report": None if isinstance(counted, Job) else counted,
        "counting": report.latest_job(request.user, found, source),
        "check": lip_check.last_check(request.user, found),
        "checking": checks.order_by("pk").last(),
    }
    return render(request, "speech_activity/report.html", context)


@require_POST
def start(request: Request, study: str) -> HttpResponse:
    found, source = _chosen(request, study)
    try:
        if cleaned(StartForm(request.POST))["check"]:
            lip_check.check_later(request.user, found)
        else:
            report.count_later(request.user, found, source)
    except UserError as error:
        messages.error(request, str(error))
    return redirect(reverse("speech-or-expression", args=[study], query={"source": source}))


urlpatterns = [
    path("studies/<str:study>/speech-or-expression/", report_page, name="speech-or-expression"),
    path("studies/<str:study>/speech-or-expression/start/", start, name="start-speech-or-expression"),
]
