"""What the add-clips page asks before it sends a file: who would be filed as whom."""

from pathlib import PurePosixPath
from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core import permissions
from annotation.core.api import Endpoint
from annotation.domain.names import MAX_LENGTH
from annotation.media import parts
from annotation.recordings import estimate, ingest
from annotation.recordings.filing import Filed, file_away
from annotation.recordings.options import FootageOptions


def _paths(**more: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(trim_whitespace=False), **more)


class FootageOptionsSerializer(serializers.Serializer):
    names = serializers.CharField(max_length=100, allow_blank=True, required=False)
    subject = serializers.CharField(max_length=MAX_LENGTH, allow_blank=True, required=False)
    picture_rate = serializers.CharField(max_length=20, allow_blank=True, required=False)
    sound_track = serializers.CharField(max_length=20, allow_blank=True, required=False)
    sound_channel = serializers.CharField(max_length=20, allow_blank=True, required=False)


class ChosenFileSerializer(serializers.Serializer):
    path = serializers.CharField(max_length=1000, trim_whitespace=False)
    size = serializers.IntegerField(min_value=0, max_value=2**53)


class ChosenFilesSerializer(serializers.Serializer):
    files = ChosenFileSerializer(many=True, help_text="Paths start with the name of the chosen folder")
    options = FootageOptionsSerializer(required=False)
    continuing = _paths(required=False, help_text="The files that were found to go on from the one before")


class FiledSerializer(serializers.Serializer):
    subject = serializers.CharField(help_text="Empty where the paths do not tell")
    name = serializers.CharField()
    files = _paths()
    are_pictures = serializers.BooleanField()
    sound = serializers.CharField(allow_null=True)
    beside = _paths()


class FilingSerializer(serializers.Serializer):
    recordings = FiledSerializer(many=True)
    left_out = serializers.DictField(child=serializers.CharField(), help_text="Why, by path")
    pairs = serializers.ListField(child=_paths(), help_text="Files that may be parts of one recording")
    estimate = serializers.CharField()


class SeamSerializer(serializers.Serializer):
    continues = serializers.BooleanField()


class EdgesSerializer(serializers.Serializer):
    tail = serializers.FileField(allow_empty_file=True, help_text="The last MiB of one file")
    head = serializers.FileField(allow_empty_file=True, help_text="The first MiB of the next")


class Filing(Endpoint):
    serializer_class = FilingSerializer

    @extend_schema(request=ChosenFilesSerializer)
    def post(self, request: Request, study: str) -> Response:
        """Sort files into recordings by their paths, as `facslab import` would. Nothing is stored."""
        clips = ingest.clip_keys(self.study(permissions.LEADS))
        asked, pairs = self.body(ChosenFilesSerializer), []
        sizes = {PurePosixPath(file["path"]): file["size"] for file in asked["files"]}
        continuing = set(asked.get("continuing", ()))

        def continues(first: PurePosixPath, second: PurePosixPath) -> bool:
            pairs.append((first, second))
            return str(second) in continuing

        def extent(filed: Filed) -> estimate.Extent:
            return estimate.guessed(
                sum(map(sizes.__getitem__, filed.files)), len(filed.files) * filed.are_pictures
            )

        filing = file_away(sizes, FootageOptions(**asked.get("options", {})), clips, continues)
        new = [extent(filed) for filed in filing.recordings if filed.key not in clips]
        return self.answer(
            {**vars(filing), "pairs": pairs, "estimate": estimate.in_words(new) if new else ""}
        )


class Seam(Endpoint):
    serializer_class = SeamSerializer
    parser_classes = [MultiPartParser]

    @extend_schema(request=EdgesSerializer)
    def post(self, request: Request, study: str) -> Response:
        """Say whether two files are parts of one recording. Nothing is stored."""
        self.study(permissions.LEADS)
        edges = {name: file.read(parts.EDGE_BYTES) for name, file in self.body(EdgesSerializer).items()}
        return self.answer({"continues": parts.continues(**edges)})


urlpatterns = [
    path("studies/<str:study>/uploads/filing/", Filing.as_view(), name="upload-filing"),
    path("studies/<str:study>/uploads/seam/", Seam.as_view(), name="upload-seam"),
]
