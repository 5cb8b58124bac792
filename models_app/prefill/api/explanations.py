from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core import permissions
from annotation.core.api import Endpoint
from annotation.domain import facs
from models_app.prefill import explanations

MAX_FRAMES = 500


class ReasonsQuerySerializer(serializers.Serializer):
    au = serializers.CharField(max_length=facs.MAX_CODE_LENGTH)
    first = serializers.IntegerField(min_value=0, default=0)
    count = serializers.IntegerField(min_value=1, max_value=MAX_FRAMES, default=100)


class MeasuredSerializer(serializers.Serializer):
    name = serializers.CharField()
    tests = serializers.ListField(child=serializers.CharField())
    holds = serializers.BooleanField()
    millimetres = serializers.FloatField(help_text="On a face scaled to 90 mm between the outer eye corners")
    neutral_millimetres = serializers.FloatField()
    unit = serializers.CharField(
        help_text="Of those two: mm, ° for an angle, or empty for a look of the skin"
    )
    lines = serializers.ListField(
        child=serializers.ListField(child=serializers.FloatField()),
        help_text="x and y of both ends of each distance, in pixels of the frame",
    )


class RuleReasonSerializer(serializers.Serializer):
    frame = serializers.IntegerField()
    probability = serializers.FloatField(allow_null=True)
    certainty = serializers.FloatField(allow_null=True, help_text="How far the tracked points are trusted")
    measured = MeasuredSerializer(many=True)
    gestures = serializers.DictField(child=serializers.FloatField(), help_text="Log odds added by the phones")
    ruled_out_by = serializers.ListField(child=serializers.CharField())


class RestingFrameSerializer(serializers.Serializer):
    clip = serializers.IntegerField()
    clip_name = serializers.CharField()
    frame = serializers.IntegerField()
    chosen = serializers.BooleanField(help_text="Whether a coder chose it")


class RestingFaceSerializer(serializers.Serializer):
    neutral = RestingFrameSerializer(allow_null=True)
    never_relaxed = serializers.ListField(
        child=serializers.CharField(),
        help_text="Those of brows, eyes and mouth that the subject never relaxes",
    )
    renewing = serializers.BooleanField(help_text="Whether new suggestions for the clip are on their way")


class Explanations(Endpoint):
    serializer_class = RuleReasonSerializer
    pagination_class = None

    @extend_schema(parameters=[ReasonsQuerySerializer], responses=RuleReasonSerializer(many=True))
    def get(self, request: Request, clip_id: int) -> Response:
        """Why the rules do or do not suggest an AU, frame by frame."""
        clip = permissions.clip_for(self.user, clip_id)
        found = explanations.explanations_for(self.user, clip, **self.query(ReasonsQuerySerializer))
        return Response(self.get_serializer(found, many=True).data)


class RestingFace(Endpoint):
    serializer_class = RestingFaceSerializer

    def get(self, request: Request, clip_id: int) -> Response:
        """The neutral frame that the rules measure against: a coder's choice, or the one that was found."""
        return self.answer(explanations.resting_face(permissions.clip_for(self.user, clip_id)))


urlpatterns = [
    path("clips/<int:clip_id>/reasons/", Explanations.as_view(), name="reasons"),
    path("clips/<int:clip_id>/resting-face/", RestingFace.as_view(), name="resting-face"),
]
