from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.assignment.api import CoderNameSerializer
from annotation.coder_training import trainees
from annotation.coding.serializers import CodingSerializer
from annotation.core import permissions
from annotation.core.api import Endpoint


class AttemptSerializer(serializers.Serializer):
    clip = serializers.IntegerField(source="practice.clip_id")
    practice = serializers.IntegerField(source="practice.pk")
    gold = serializers.IntegerField(source="gold.pk")
    score = serializers.FloatField(allow_null=True)


class TraineeSerializer(serializers.Serializer):
    trainee = serializers.CharField()
    left = serializers.IntegerField()
    score = serializers.FloatField(allow_null=True, help_text="MCC of all AUs' frames together")
    passed = serializers.BooleanField(allow_null=True, help_text="Null while clips are left")
    model_labelled = serializers.BooleanField()
    attempts = AttemptSerializer(many=True)


class GivenSerializer(serializers.Serializer):
    clips = serializers.IntegerField()


class GoldCodings(Endpoint):
    serializer_class = CodingSerializer

    @extend_schema(responses=CodingSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        visible = permissions.visible_codings(self.user) & trainees.gold_codings(
            self.study(permissions.LEADS)
        )
        return self.page_of(visible.order_by("pk"))


class Gold(Endpoint):
    @extend_schema(request=None, responses={204: None})
    def put(self, request: Request, coding_id: int) -> Response:
        """Make this the coding that trainees are scored against on its clip."""
        trainees.set_gold(self.user, permissions.coding_for(self.user, coding_id), True)
        return Response(status=204)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, coding_id: int) -> Response:
        trainees.set_gold(self.user, permissions.coding_for(self.user, coding_id), False)
        return Response(status=204)


class Trainees(Endpoint):
    serializer_class = TraineeSerializer

    @extend_schema(responses=TraineeSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """Scores against the gold codings. A coder gets only their own."""
        return self.page_of(trainees.results(self.user, self.study()))

    @extend_schema(request=CoderNameSerializer, responses={201: GivenSerializer})
    def post(self, request: Request, study: str) -> Response:
        """Put the gold clips that a coder has not seen in their queue, for practice."""
        given = trainees.give_practice(self.user, self.study(), self.body(CoderNameSerializer)["coder"])
        return Response({"clips": given}, 201)


urlpatterns = [
    path("studies/<str:study>/gold/", GoldCodings.as_view(), name="gold-codings"),
    path("codings/<int:coding_id>/gold/", Gold.as_view(), name="gold"),
    path("studies/<str:study>/trainees/", Trainees.as_view(), name="trainees"),
]
