from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from annotation.core import permissions
from annotation.core.views import Request, page_of
from annotation.jobs import jobs
from annotation.models import Job
from annotation.models.jobs import ACTIVE_STATES


def job_list(request: Request, study: str) -> HttpResponse:
    found = permissions.study_for(request.user, study)
    listed = (
        permissions.visible_jobs(request.user)
        .filter(study=found)
        .order_by("-pk")
        .defer("arguments", "result")
    )
    if "failed" in request.GET:
        listed = listed.filter(state=Job.State.FAILED)
    page = page_of(request, listed.prefetch_related("clip__subject"))
    context = {"study": found, "page": page, "busy": any(job.is_active for job in page)}
    return render(request, "jobs/list.html", context)


def activity(request: Request, study: str) -> HttpResponse:
    """The line in the side bar that says what is going on in the background."""
    found = permissions.study_for(request.user, study)
    active = permissions.visible_jobs(request.user).filter(study=found, state__in=ACTIVE_STATES)
    running = active.filter(state=Job.State.RUNNING).first()
    return render(
        request, "jobs/activity.html", {"study": found, "running": running, "count": active.count()}
    )


def job_progress(request: Request, job_id: int) -> HttpResponse:
    # A job's row goes when another job takes over its work, and after an erasure.
    followed = permissions.visible_jobs(request.user).filter(pk=job_id).exclude(state=Job.State.CANCELLED)
    if request.htmx and not followed.exists():
        return _ended(HttpResponse())
    job = permissions.job_for(request.user, job_id)
    if job.state == Job.State.DONE:
        return _ended(render(request, "jobs/done.html", {"job": job}))
    return render(request, "jobs/progress.html", {"job": job})


@require_POST
def cancel_job(request: Request, job_id: int) -> HttpResponse:
    jobs.cancel_run(permissions.job_for(request.user, job_id))
    return _ended(HttpResponse(status=204))


def _ended(response: HttpResponse) -> HttpResponse:
    """`static/refreshing.js` then brings the page up to date."""
    return trigger_client_event(response, "job-ended")


urlpatterns = [
    path("studies/<str:study>/jobs/", job_list, name="jobs"),
    path("studies/<str:study>/jobs/activity/", activity, name="job-activity"),
    path("jobs/<int:job_id>/", job_progress, name="job-progress"),
    path("jobs/<int:job_id>/cancel/", cancel_job, name="cancel-job"),
]
