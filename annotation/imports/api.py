from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core import permissions
from annotation.core.api import Endpoint
from annotation.domain import names
from annotation.formats.account import KINDS, key_of
from annotation.formats.cells import ORIGINS
from annotation.formats.drafts import UNITS
from annotation.imports import remembering, uploads
from annotation.imports.gathering import MAX_CODER_LENGTH
from annotation.jobs.api import JobSerializer
from annotation.models import LabelUpload, RememberedReading


class ImportChoicesSerializer(serializers.Serializer):
    first_frame = serializers.IntegerField(min_value=0, max_value=1, required=False)
    unit = serializers.ChoiceField(UNITS, required=False)
    subject = serializers.CharField(max_length=names.MAX_LENGTH, required=False)
    clip = serializers.CharField(max_length=names.MAX_LENGTH, required=False)
    coder = serializers.CharField(max_length=MAX_CODER_LENGTH, required=False)
    origin = serializers.ChoiceField(ORIGINS, required=False)
    threshold = serializers.FloatField(min_value=0, max_value=1, required=False)
    skip_bad_rows = serializers.BooleanField(required=False)


class ReadAgainSerializer(ImportChoicesSerializer):
    readings = serializers.DictField(
        child=serializers.CharField(),
        required=False,
        help_text='What to read lines of the account as, by kind and name: {"column:Who": "coder"}.',
    )

    def validate_readings(self, readings: dict[str, str]) -> dict[str, str]:
        parts = [(*key.partition(":")[::2], reading) for key, reading in readings.items()]
        if any(kind not in KINDS or not name.isprintable() for kind, name, _ in parts):
            raise serializers.ValidationError(
                f"Each key is KIND:NAME, where KIND is one of {', '.join(KINDS)}."
            )
        return {key_of(kind, name): reading for kind, name, reading in parts}


class LabelFilesSerializer(ImportChoicesSerializer):
    files = serializers.ListField(child=serializers.FileField(), min_length=1)


class RememberedReadingSerializer(serializers.ModelSerializer):
    class Meta:
        model = RememberedReading
        fields = ["kind", "name", "reading"]


class OverwriteSerializer(serializers.Serializer):
    overwrite = serializers.BooleanField(default=False)


class LabelImportSerializer(serializers.ModelSerializer):
    job = JobSerializer(allow_null=True)
    preview = serializers.SerializerMethodField()
    account = serializers.SerializerMethodField()

    class Meta:
        model = LabelUpload
        fields = ["id", "names", "choices", "preview", "account", "stored", "job"]

    def get_preview(self, upload: LabelUpload) -> dict[str, Any] | None:
        return uploads.summary_of(upload)

    def get_account(self, upload: LabelUpload) -> dict[str, Any] | None:
        """How each part was read (`lines`), `bad_rows` and `refusals`. A line with no reading asks."""
        return uploads.account_in(upload)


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

    @extend_schema(request=ReadAgainSerializer, responses={202: LabelImportSerializer})
    def put(self, request: Request, study: str, upload_id: int) -> Response:
        """Read the files again with these choices."""
        return self.answer(uploads.preview(self.upload(), self.body(ReadAgainSerializer)), 202)

    def delete(self, request: Request, study: str, upload_id: int) -> Response:
        uploads.discard(self.upload())
        return Response(status=204)


class Store(ImportEndpoint):
    @extend_schema(request=OverwriteSerializer, responses={202: LabelImportSerializer})
    def post(self, request: Request, study: str, upload_id: int) -> Response:
        """Store what the preview showed, all of it or none."""
        return self.answer(uploads.confirm(self.upload(), **self.body(OverwriteSerializer)), 202)


class RememberedReadings(Endpoint):
    serializer_class = RememberedReadingSerializer

    @extend_schema(responses=RememberedReadingSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """The choices of earlier imports, by which the study's next files are read."""
        return self.page_of(self.study(permissions.LEADS).remembered_readings.all())

    def delete(self, request: Request, study: str) -> Response:
        remembering.forget(self.user, self.study())
        return Response(status=204)


urlpatterns = [
    path("studies/<str:study>/imports/remembered/", RememberedReadings.as_view(), name="remembered-readings"),
    path("studies/<str:study>/imports/", Imports.as_view(), name="imports"),
    path("studies/<str:study>/imports/<int:upload_id>/", OneImport.as_view(), name="import"),
    path("studies/<str:study>/imports/<int:upload_id>/store/", Store.as_view(), name="store-import"),
]
