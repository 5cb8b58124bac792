from django.http import FileResponse
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core.api import Endpoint
from annotation.exports import downloads
from annotation.exports.run import FORMATS, ExportOptions
from annotation.exports.selection import SOURCES
from annotation.jobs.api import JobSerializer
from annotation.results.serializers import TableQuery


class ExportSerializer(TableQuery):
    format = serializers.ChoiceField(list(FORMATS.items()))
    source = serializers.ChoiceField(list(SOURCES.items()), default=ExportOptions.source)  # type: ignore[assignment]
    mark_speech = serializers.BooleanField(default=False)


class Exports(Endpoint):
    serializer_class = JobSerializer

    @extend_schema(request=ExportSerializer, responses={202: JobSerializer})
    def post(self, request: Request, study: str) -> Response:
        """Start an export. When its job is done, fetch the file under the job's id."""
        return self.answer(
            downloads.start(self.user, self.study(), ExportOptions(**self.body(ExportSerializer))), 202
        )


class ExportFile(Endpoint):
    @extend_schema(responses={(200, "text/csv"): bytes, (200, "application/zip"): bytes})
    def get(self, request: Request, study: str, job_id: int) -> FileResponse:
        return FileResponse(downloads.file_of(self.user, self.study(), job_id).open("rb"), as_attachment=True)


urlpatterns = [
    path("studies/<str:study>/exports/", Exports.as_view(), name="exports"),
    path("studies/<str:study>/exports/<int:job_id>/", ExportFile.as_view(), name="export-file"),
]
