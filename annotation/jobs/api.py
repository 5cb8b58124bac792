from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core import permissions
from annotation.core.api import Endpoint
from annotation.jobs import jobs
from annotation.models import Job


class JobSerializer(serializers.ModelSerializer):
    class Meta:
        model = Job
        fields = ["id", "kind", "title", "clip", "state", "progress", "message", "result", "finished_at"]


class JobsOfStudy(Endpoint):
    serializer_class = JobSerializer

    @extend_schema(responses=JobSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """Background work, newest first."""
        return self.page_of(permissions.visible_jobs(self.user).filter(study=self.study()).order_by("-pk"))


class OneJob(Endpoint):
    serializer_class = JobSerializer

    def get(self, request: Request, job_id: int) -> Response:
        return self.answer(permissions.job_for(self.user, job_id))


class Cancel(Endpoint):
    serializer_class = JobSerializer

    @extend_schema(request=None)
    def post(self, request: Request, job_id: int) -> Response:
        """Stop the job, and those that were asked for together with it."""
        jobs.cancel_run(permissions.job_for(self.user, job_id))
        return self.answer(permissions.job_for(self.user, job_id))


urlpatterns = [
    path("studies/<str:study>/jobs/", JobsOfStudy.as_view(), name="jobs"),
    path("jobs/<int:job_id>/", OneJob.as_view(), name="job"),
    path("jobs/<int:job_id>/cancel/", Cancel.as_view(), name="cancel-job"),
]
