from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from annotation import access, jobs
from annotation.models import Job
from annotation.models.jobs import ACTIVE_STATES
from annotation.views import Request, page_of


def job_list(request: Request, study: str) -> HttpResponse:
    found = access.study_for(request.user, study)
    listed = (
        access.visible_jobs(request.user).filter(study=found).order_by("-pk").defer("arguments", "result")
    )
    if "failed" in request.GET:
        listed = listed.filter(state=Job.State.FAILED)
    page = page_of(request, listed.prefetch_related("clip__subject"))
    context = {"study": found, "page": page, "busy": any(job.is_active for job in page)}
    return render(request, "jobs/list.html", context)


def activity(request: Request, study: str) -> HttpResponse:
    """The line in the side bar that says what is going on in the background."""
    found = access.study_for(request.user, study)
    active = access.visible_jobs(request.user).filter(study=found, state__in=ACTIVE_STATES)
    running = active.filter(state=Job.State.RUNNING).first()
    return render(
        request, "jobs/activity.html", {"study": found, "running": running, "count": active.count()}
    )


def job_progress(request: Request, job_id: int) -> HttpResponse:
    job = access.job_for(request.user, job_id)
    if job.state == Job.State.DONE:
        return HttpResponseClientRefresh()
    return render(request, "jobs/progress.html", {"job": job})


@require_POST
def cancel_job(request: Request, job_id: int) -> HttpResponse:
    jobs.cancel(access.job_for(request.user, job_id))
    return HttpResponseClientRefresh()


urlpatterns = [
    path("studies/<str:study>/jobs/", job_list, name="jobs"),
    path("studies/<str:study>/jobs/activity/", activity, name="job-activity"),
    path("jobs/<int:job_id>/", job_progress, name="job-progress"),
    path("jobs/<int:job_id>/cancel/", cancel_job, name="cancel-job"),
]
