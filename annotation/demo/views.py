from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_GET, require_POST

from annotation.core import permissions
from annotation.core.views import Request, cleaned
from annotation.demo import demo
from annotation.models import Job
from annotation.models.studies import StudyKind


class SampleForm(forms.Form):
    kind = forms.ChoiceField(choices=[(kind, kind) for kind in demo.SAMPLES], required=False)


@require_POST
def start(request: Request) -> HttpResponse:
    kind = cleaned(SampleForm(request.POST))["kind"] or StudyKind.SPEECH
    return redirect("making-demo", demo.start(request.user, kind).pk)


@require_GET
def making(request: Request, job_id: int) -> HttpResponse:
    job = permissions.job_for(request.user, job_id)
    if job.study and job.state in (Job.State.DONE, Job.State.CANCELLED):
        if not (following := demo.job_to_wait_for(job.study)):
            if demo.is_of_pain(job.study):
                return redirect("results", job.study.name)
            messages.success(
                request, "Open a clip marked “pre-filled” and correct it, or try any page on the left."
            )
            return redirect(job.study)
        job = following
    return render(request, "demo/making.html", {"job": job})


urlpatterns = [path("demo/", start, name="demo"), path("demo/<int:job_id>/", making, name="making-demo")]
