from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.consent import bin
from annotation.core import permissions
from annotation.core.api import Endpoint
from annotation.studies import clip_search, studies


class ClipSerializer(serializers.Serializer):
    """What a study hides from its coders is empty for them."""

    id = serializers.IntegerField()
    subject = serializers.CharField()
    name = serializers.CharField()
    transcript = serializers.CharField(allow_blank=True)
    tags = serializers.ListField(child=serializers.CharField())
    stage = serializers.ChoiceField(clip_search.STAGES)
    frame_count = serializers.IntegerField()
    duration = serializers.FloatField()
    width = serializers.IntegerField()
    height = serializers.IntegerField()
    has_sound = serializers.BooleanField()
    problem = serializers.CharField(allow_blank=True)
    recording = serializers.CharField(allow_blank=True, help_text="The recording that it is a range of")
    first_frame = serializers.IntegerField(allow_null=True)


class ClipChangeSerializer(serializers.Serializer):
    name = serializers.CharField()
    tags = serializers.ListField(child=serializers.CharField())


class ClipFilterSerializer(serializers.Serializer):
    q = serializers.CharField(required=False, help_text="Words in the name, subject or transcript")
    subject = serializers.CharField(required=False)
    tag = serializers.CharField(required=False)
    stage = serializers.ChoiceField(clip_search.STAGES, required=False)


class Clips(Endpoint):
    serializer_class = ClipSerializer

    @extend_schema(parameters=[ClipFilterSerializer], responses=ClipSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        found = self.study()
        matches = clip_search.find_clips(self.user, found, **self.query(ClipFilterSerializer))
        ids = self.paginate_queryset(matches.values_list("pk", flat=True)) or []
        clips = clip_search.described(self.user, found, ids)
        return self.get_paginated_response(ClipSerializer(clips, many=True).data)


class OneClip(Endpoint):
    serializer_class = ClipSerializer

    def get(self, request: Request, clip_id: int) -> Response:
        clip = permissions.clip_for(self.user, clip_id)
        return self.answer(clip_search.described(self.user, clip.study, [clip.pk])[0])

    @extend_schema(request=ClipChangeSerializer)
    def patch(self, request: Request, clip_id: int) -> Response:
        changes = self.body(ClipChangeSerializer, partial=True)
        studies.change_clip(self.user, permissions.clip_for(self.user, clip_id), **changes)
        return self.get(request, clip_id)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, clip_id: int) -> Response:
        """Put it in the bin."""
        bin.put(self.user, permissions.clip_for(self.user, clip_id))
        return Response(status=204)


urlpatterns = [
    path("studies/<str:study>/clips/", Clips.as_view(), name="clips"),
    path("clips/<int:clip_id>/", OneClip.as_view(), name="clip"),
]
