from django.http import HttpResponse
from django.urls import path
from django.utils.http import content_disposition_header
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.coding.serializers import IntervalSerializer
from annotation.core import permissions
from annotation.core.api import Endpoint
from annotation.domain.errors import NotFound
from annotation.formats.csvfile import csv_text
from annotation.models import Clip
from annotation.partners import joint, naming, spotting
from annotation.recordings.api.media_files import MediaFile, gives
from annotation.trials import wholes


class SeenFaceSerializer(serializers.Serializer):
    frame = serializers.IntegerField(source="face.frame", help_text="In the whole recording")
    x = serializers.FloatField(source="face.x", help_text="The middle of the face, in pixels")
    y = serializers.FloatField(source="face.y")
    subject = serializers.CharField(help_text="Empty for a face that is not coded")


class FaceNamesSerializer(serializers.Serializer):
    subjects = serializers.ListField(
        child=serializers.CharField(allow_blank=True), help_text="A code for each face, from the left"
    )


class LookSerializer(serializers.Serializer):
    frame = serializers.IntegerField(min_value=0, default=None, help_text="Else a few are sampled")


class FaceQuery(serializers.Serializer):
    number = serializers.IntegerField(min_value=1, default=1, help_text="From the left")


class PartnerLabelsSerializer(serializers.Serializer):
    coded = serializers.ListField(source="labels.coded", child=serializers.CharField())
    intervals = IntervalSerializer(source="labels.intervals", many=True)
    model_labelled = serializers.BooleanField()


class Faces(Endpoint):
    serializer_class = SeenFaceSerializer
    pagination_class = None

    @property
    def clip(self) -> Clip:
        return wholes.clip_for_lead(self.user, self.kwargs["clip_id"])

    def listed(self) -> Response:
        return Response(self.get_serializer(naming.faces_of(self.clip), many=True).data)

    @extend_schema(responses=SeenFaceSerializer(many=True))
    def get(self, request: Request, clip_id: int) -> Response:
        """The faces that were found in the clip's recording, from the left."""
        return self.listed()

    @extend_schema(request=LookSerializer, responses=SeenFaceSerializer(many=True))
    def post(self, request: Request, clip_id: int) -> Response:
        """Look for faces again."""
        naming.look_again(self.user, self.clip, **self.body(LookSerializer))
        return self.listed()

    @extend_schema(request=FaceNamesSerializer, responses=SeenFaceSerializer(many=True))
    def put(self, request: Request, clip_id: int) -> Response:
        """Name the faces. A subject who is new to the recording gets it, with this clip's trials."""
        naming.name_faces(self.user, self.clip, self.body(FaceNamesSerializer)["subjects"])
        return self.listed()


class FaceThumbnail(MediaFile):
    @gives("image/jpeg", FaceQuery)
    def get(self, request: Request, clip_id: int) -> HttpResponse:
        permissions.require(self.user, self.clip.study, permissions.LEADS)
        folder, number = self.folder(), self.query(FaceQuery)["number"]
        if number > len(faces := spotting.read_faces(folder)):
            raise NotFound("There is no such face.")
        return self.send(spotting.thumbnail(folder, faces[number - 1]), "image/jpeg")


class Partners(Endpoint):
    serializer_class = PartnerLabelsSerializer
    pagination_class = None

    @extend_schema(responses=PartnerLabelsSerializer(many=True))
    def get(self, request: Request, clip_id: int) -> Response:
        """Each partner's final labels on this clip's frames. You can no longer code those blind."""
        partners = joint.partner_labels(self.user, permissions.clip_for(self.user, clip_id))
        return Response(self.get_serializer(partners, many=True).data)


class JointTable(Endpoint):
    @gives("text/csv")
    def get(self, request: Request, clip_id: int) -> HttpResponse:
        """A row for each frame of the recording, with the final labels of everyone in it."""
        clip = wholes.clip_for(self.user, clip_id)
        text = csv_text(*joint.joint_table(self.user, clip))
        disposition = content_disposition_header(True, f"{clip.appearance.name}-joint.csv")
        return HttpResponse(text, "text/csv; charset=utf-8", headers={"Content-Disposition": disposition})


urlpatterns = [
    path("clips/<int:clip_id>/faces/", Faces.as_view(), name="faces"),
    path("clips/<int:clip_id>/faces/thumbnail/", FaceThumbnail.as_view(), name="face-thumbnail"),
    path("clips/<int:clip_id>/partners/", Partners.as_view(), name="partners"),
    path("clips/<int:clip_id>/joint.csv", JointTable.as_view(), name="joint-table"),
]
