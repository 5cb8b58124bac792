from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core import permissions
from annotation.core.api import Endpoint
from annotation.jobs.api import JobSerializer
from annotation.linking import asking
from annotation.media.links import State
from annotation.recordings import linked
from annotation.uploads.filing_api import FootageOptionsSerializer

_WHO = "A full path on the computer that runs facslab. Only for the first account, at that computer"


class LinkedVideoSerializer(serializers.Serializer):
    recordings = serializers.ListField(
        source="names", child=serializers.CharField(), help_text="SUBJECT/NAME"
    )
    path = serializers.CharField(source="link.path")
    size = serializers.IntegerField(source="link.size")
    sha256 = serializers.CharField(source="link.sha256")
    state = serializers.CharField(help_text=f"One of: {', '.join(State)}")


class FolderToLinkSerializer(serializers.Serializer):
    folder = serializers.CharField(max_length=asking.MAX_FOLDER_LENGTH, help_text=_WHO)
    options = FootageOptionsSerializer(default=dict)


class FolderToSearchSerializer(serializers.Serializer):
    folder = serializers.CharField(max_length=asking.MAX_FOLDER_LENGTH, help_text=_WHO, default="")


class LinkingPreviewSerializer(serializers.Serializer):
    notes = serializers.ListField(child=serializers.CharField())


class LinkedVideos(Endpoint):
    serializer_class = LinkedVideoSerializer

    @extend_schema(responses=LinkedVideoSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """The videos that were left where they are, with the missing and changed ones first."""
        return self.page_of(linked.videos_of(self.study(permissions.LEADS)))

    @extend_schema(request=FolderToLinkSerializer, responses={202: JobSerializer})
    def post(self, request: Request, study: str) -> Response:
        """Add the videos in a folder without copying them."""
        job = asking.add_later(request, self.study(), **self.body(FolderToLinkSerializer))
        return Response(JobSerializer(job).data, 202)


class LinkingPreview(Endpoint):
    serializer_class = LinkingPreviewSerializer

    @extend_schema(request=FolderToLinkSerializer)
    def post(self, request: Request, study: str) -> Response:
        """Say who would be filed as whom, and what it would take. Nothing is stored."""
        return self.answer(
            {"notes": asking.preview(request, self.study(), **self.body(FolderToLinkSerializer))}
        )


class FindLinkedVideos(Endpoint):
    serializer_class = JobSerializer

    @extend_schema(request=FolderToSearchSerializer, responses={202: JobSerializer})
    def post(self, request: Request, study: str) -> Response:
        """Check every linked video, and look in the folder, if one is given, for those that are lost."""
        return self.answer(
            asking.find_later(request, self.study(), **self.body(FolderToSearchSerializer)), 202
        )


urlpatterns = [
    path("studies/<str:study>/linked-videos/", LinkedVideos.as_view(), name="linked-videos"),
    path("studies/<str:study>/linked-videos/preview/", LinkingPreview.as_view(), name="linking-preview"),
    path("studies/<str:study>/linked-videos/find/", FindLinkedVideos.as_view(), name="find-linked-videos"),
]
