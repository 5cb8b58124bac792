from django.http import FileResponse
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core import permissions
from annotation.core.api import Endpoint
from annotation.models import Release
from annotation.models.transfers import MAX_REASON_LENGTH
from annotation.releases import comparing, making, using


class NewReleaseSerializer(serializers.ModelSerializer):
    attributes = serializers.ListField(
        child=serializers.CharField(trim_whitespace=False),
        default=list,
        help_text="The names of the subjects' attributes to include",
    )

    class Meta:
        model = Release
        fields = ["name", "notes", "with_clips", "with_faces", "attributes"]


class ReleaseSerializer(serializers.ModelSerializer):
    subjects = serializers.ListField(child=serializers.CharField(), source="held_subjects")
    left_out = serializers.ListField(child=serializers.CharField(), source="left_out.all")

    class Meta:
        model = Release
        exclude = ["study", "key", "folds", "facts"]


class ReleaseFactsSerializer(ReleaseSerializer):
    class Meta:
        model = Release
        exclude = ["study", "key", "folds"]


class ReleaseChangesSerializer(serializers.Serializer):
    earlier = serializers.CharField()
    added = serializers.ListField(child=serializers.CharField())
    removed = serializers.ListField(child=serializers.CharField())
    changed = serializers.ListField(child=serializers.CharField())
    unchanged = serializers.IntegerField()
    aus = serializers.DictField(child=serializers.DictField(child=serializers.IntegerField()))


class RetirementSerializer(serializers.Serializer):
    reason = serializers.CharField(max_length=MAX_REASON_LENGTH)
    erase = serializers.BooleanField(default=False)


class ReleaseEndpoint(Endpoint):
    serializer_class: type[serializers.BaseSerializer] = ReleaseSerializer

    def release(self) -> Release:
        return using.release_in(self.user, self.study(), self.kwargs["release_id"])


class Releases(ReleaseEndpoint):
    @extend_schema(responses=ReleaseSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        return self.page_of(self.study(permissions.READERS).releases.prefetch_related("left_out"))

    @extend_schema(request=NewReleaseSerializer, responses={202: ReleaseSerializer})
    def post(self, request: Request, study: str) -> Response:
        """Freeze the final labels of the subjects who consent to sharing. `job` builds the file."""
        return self.answer(making.start(self.user, self.study(), **self.body(NewReleaseSerializer)), 202)


class OneRelease(ReleaseEndpoint):
    serializer_class = ReleaseFactsSerializer

    def get(self, request: Request, study: str, release_id: int) -> Response:
        using.pass_gate(self.user, release := self.release())
        return self.answer(release)


class ReleaseChanges(ReleaseEndpoint):
    serializer_class = ReleaseChangesSerializer

    def get(self, request: Request, study: str, release_id: int) -> Response:
        """What changed since the release before."""
        return self.answer(comparing.changes_in(self.user, self.release()))


class ReleaseFile(ReleaseEndpoint):
    @extend_schema(responses={(200, "application/zip"): bytes})
    def get(self, request: Request, study: str, release_id: int) -> FileResponse:
        file, name = using.download(self.user, self.release())
        return FileResponse(file.open("rb"), as_attachment=True, filename=name)


class Retire(ReleaseEndpoint):
    @extend_schema(request=RetirementSerializer)
    def post(self, request: Request, study: str, release_id: int) -> Response:
        using.retire(self.user, release := self.release(), **self.body(RetirementSerializer))
        return self.answer(release)


urlpatterns = [
    path("studies/<str:study>/releases/", Releases.as_view(), name="releases"),
    path("studies/<str:study>/releases/<int:release_id>/", OneRelease.as_view(), name="release"),
    path(
        "studies/<str:study>/releases/<int:release_id>/changes/",
        ReleaseChanges.as_view(),
        name="release-changes",
    ),
    path("studies/<str:study>/releases/<int:release_id>/file/", ReleaseFile.as_view(), name="release-file"),
    path("studies/<str:study>/releases/<int:release_id>/retire/", Retire.as_view(), name="retire-release"),
]
