from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core import permissions
from annotation.core.api import Endpoint
from annotation.domain.errors import UserError
from annotation.jobs.api import JobSerializer
from annotation.models import Upload
from annotation.uploads import filing_api, uploads
from annotation.uploads.filing_api import FootageOptionsSerializer


class BundledFileSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=255, trim_whitespace=False)
    size = serializers.IntegerField(min_value=0, max_value=2**53)


class UploadSerializer(serializers.ModelSerializer):
    size = serializers.IntegerField(min_value=0, max_value=2**53)
    modified = serializers.IntegerField(
        min_value=-(2**53),
        max_value=2**53,
        default=0,
        help_text="When the file last changed. With it, the same request finds the upload again.",
    )
    files = BundledFileSerializer(
        many=True,
        required=False,
        write_only=True,
        help_text="The files, sent end to end: a video, its parts or its pictures, and then its sound",
    )
    options = FootageOptionsSerializer(required=False, write_only=True)
    received = serializers.SerializerMethodField()
    job = JobSerializer(read_only=True, allow_null=True)

    class Meta:
        model = Upload
        fields = ["id", "subject", "name", "size", "modified", "files", "options", "received", "job"]

    def get_received(self, upload: Upload) -> int:
        return uploads.received(upload)


class Offset(serializers.Serializer):
    offset = serializers.IntegerField(min_value=0, help_text="The upload's `received`")


class Uploads(Endpoint):
    serializer_class = UploadSerializer

    @extend_schema(responses={201: UploadSerializer})
    def post(self, request: Request, study: str) -> Response:
        """Begin or take up an upload: a video, or after it a TextGrid or transcript of the same name."""
        return self.answer(uploads.start(self.user, self.study(), **self.body(UploadSerializer)), 201)


class OneUpload(Endpoint):
    serializer_class = UploadSerializer

    def upload(self) -> Upload:
        mine = Upload.objects.filter(user=self.user, study__in=permissions.visible_studies(self.user))
        return permissions.get_or_404(mine, "such upload", pk=self.kwargs["upload_id"])

    def get(self, request: Request, upload_id: int) -> Response:
        return self.answer(self.upload())

    @extend_schema(parameters=[Offset], request={"application/octet-stream": OpenApiTypes.BINARY})
    def put(self, request: Request, upload_id: int) -> Response:
        """Send the next 8 MiB or less. After the last piece, `job` says how adding the file went."""
        upload = self.upload()
        piece = request.stream.read(uploads.PIECE_BYTES + 1) if request.stream else b""
        if len(piece) > uploads.PIECE_BYTES:
            raise UserError(f"A piece can have at most {uploads.PIECE_BYTES} bytes.")
        uploads.add_piece(upload, self.query(Offset)["offset"], piece)
        return self.answer(upload)

    def delete(self, request: Request, upload_id: int) -> Response:
        uploads.discard(self.upload())
        return Response(status=204)


urlpatterns = [
    *filing_api.urlpatterns,
    path("studies/<str:study>/uploads/", Uploads.as_view(), name="uploads"),
    path("uploads/<int:upload_id>/", OneUpload.as_view(), name="upload"),
]
