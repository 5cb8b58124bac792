from base64 import b64encode

from django.urls import path
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core import permissions
from annotation.core.api import Endpoint
from models_app.prefill import probabilities


class ProbabilitiesSerializer(serializers.Serializer):
    log_odds = serializers.DictField(
        child=serializers.CharField(),
        help_text="By AU, base64 of one signed byte a frame: sixteenths of log-odds, or -128 for unknown.",
    )
    face_change = serializers.CharField(
        allow_null=True, help_text="Base64 of one byte a frame. From 32 on, the face is plainly changing."
    )
    left_to_coder = serializers.ListField(child=serializers.CharField())


class Probabilities(Endpoint):
    serializer_class = ProbabilitiesSerializer

    def get(self, request: Request, clip_id: int) -> Response:
        """How sure the model was of the clip's suggestions."""
        arrays, left = probabilities.shown(self.user, permissions.clip_for(self.user, clip_id))
        log_odds = {au: b64encode(steps.tobytes()).decode() for au, steps in arrays.items()}
        change = log_odds.pop(probabilities.CHANGE, None)
        return self.answer({"log_odds": log_odds, "face_change": change, "left_to_coder": left})


urlpatterns = [path("clips/<int:clip_id>/probabilities/", Probabilities.as_view(), name="probabilities")]
