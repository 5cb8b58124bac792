from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core.api import Endpoint
from annotation.formats.cells import ORIGINS
from annotation.formats.drafts import UNITS
from annotation.imports import uploads
from annotation.jobs.api import JobSerializer
from annotation.models import LabelUpload


class ImportChoicesSerializer(serializers.Serializer):
    first_frame = serializers.IntegerField(min_value=0, max_value=1, required=False)
    unit = serializers.ChoiceField(UNITS, required=False)
    subject = serializers.CharField(max_length=120, required=False)
    clip = serializers.CharField(max_length=120, required=False)
    coder = serializers.CharField(max_length=150, required=False)
    origin = serializers.ChoiceField(ORIGINS, required=False)
    threshold = serializers.FloatField(min_value=0, max_value=1, required=False)


class LabelFilesSerializer(ImportChoicesSerializer):
    files = serializers.ListField(child=serializers.FileField(), min_length=1)


class OverwriteSerializer(serializers.Serializer):
    overwrite = serializers.BooleanField(default=False)


class LabelImportSerializer(serializers.ModelSerializer):
    job = JobSerializer(allow_null=True)

    class Meta:
        model = LabelUpload
        fields = ["id", "names", "choices", "preview", "stored", "job"]


class ImportEndpoint(Endpoint):
    serializer_class = LabelImportSerializer

    def upload(self) -> LabelUpload:
        return uploads.upload_in(self.user, self.study(), self.kwargs["upload_id"])


class Imports(ImportEndpoint):
    parser_classes = [MultiPartParser]

    @extend_schema(request=LabelFilesSerializer, responses={202: LabelImportSerializer})
    def post(self, request: Request, study: str) -> Response:
        """Send label files. Nothing is stored yet: after the job, `preview` says what was understood."""
        found, body = self.study(), self.body(LabelFilesSerializer)
        return self.answer(uploads.receive(self.user, found, body.pop("files"), body), 202)


class OneImport(ImportEndpoint):
    def get(self, request: Request, study: str, upload_id: int) -> Response:
        return self.answer(self.upload())

    @extend_schema(request=ImportChoicesSerializer, responses={202: LabelImportSerializer})
    def put(self, request: Request, study: str, upload_id: int) -> Response:
        """Read the files again with these choices."""
        return self.answer(uploads.preview(self.upload(), self.body(ImportChoicesSerializer)), 202)

    def delete(self, request: Request, study: str, upload_id: int) -> Response:
        uploads.discard(self.upload())
        return Response(status=204)


class Store(ImportEndpoint):
    @extend_schema(request=OverwriteSerializer, responses={202: LabelImportSerializer})
    def post(self, request: Request, study: str, upload_id: int) -> Response:
        """Store what the preview showed, all of it or none."""
        return self.answer(uploads.confirm(self.upload(), **self.body(OverwriteSerializer)), 202)


urlpatterns = [
    path("studies/<str:study>/imports/", Imports.as_view(), name="imports"),
    path("studies/<str:study>/imports/<int:upload_id>/", OneImport.as_view(), name="import"),
    path("studies/<str:study>/imports/<int:upload_id>/store/", Store.as_view(), name="store-import"),
]
