from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from annotation import access
from annotation.domain.errors import UserError
from annotation.models import Job, Study
from annotation.views import Request
from models_app import lip_check, speech_report
from models_app.speech_report import SpeechReport


def _chosen(request: Request, name: str) -> tuple[Study, str]:
    study, source = access.study_for(request.user, name, access.READERS), request.GET.get("source", "")
    return study, source if source in speech_report.SOURCES else speech_report.default_source(study)


def report_page(request: Request, study: str) -> HttpResponse:
    found, source = _chosen(request, study)
    report = speech_report.speech_report(request.user, found, source)
    if isinstance(report, SpeechReport) and "csv" in request.GET:
        attachment = {"Content-Disposition": 'attachment; filename="speech-or-expression.csv"'}
        return HttpResponse(report.as_csv(), content_type="text/csv", headers=attachment)
    checks = access.visible_jobs(request.user).filter(study=found, kind="check_lips")
    context = {
        "study": found,
        "source": source,
        "report": None if isinstance(report, Job) else report,
        "counting": speech_report.latest_job(request.user, found, source),
        "check": lip_check.last_check(request.user, found),
        "checking": checks.order_by("pk").last(),
    }
    return render(request, "talking/report.html", context)


@require_POST
def start(request: Request, study: str) -> HttpResponse:
    found, source = _chosen(request, study)
    try:
        if "check" in request.POST:
            lip_check.check_later(request.user, found)
        else:
            speech_report.count_later(request.user, found, source)
    except UserError as error:
        messages.error(request, str(error))
    return redirect(reverse("speech-or-expression", args=[study], query={"source": source}))


urlpatterns = [
    path("studies/<str:study>/speech-or-expression/", report_page, name="speech-or-expression"),
    path("studies/<str:study>/speech-or-expression/start/", start, name="start-speech-or-expression"),
]
