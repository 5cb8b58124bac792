"""What is known about a clip's media, and the choices that coders make about the face."""

import math
from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.blinding import blinding
from annotation.core import permissions
from annotation.core.api import Endpoint
from annotation.media import stored
from annotation.media.crops import VIEWS
from annotation.models import Clip
from annotation.recordings import faces, ingest, preparing

_FURTHEST_PIXEL = 100_000


class FrameSerializer(serializers.Serializer):
    frame = serializers.IntegerField(min_value=0)


class FaceBoxSerializer(FrameSerializer):
    x = serializers.FloatField(min_value=-_FURTHEST_PIXEL, max_value=_FURTHEST_PIXEL)
    y = serializers.FloatField(min_value=-_FURTHEST_PIXEL, max_value=_FURTHEST_PIXEL)
    width = serializers.FloatField(min_value=1, max_value=_FURTHEST_PIXEL)
    height = serializers.FloatField(min_value=1, max_value=_FURTHEST_PIXEL)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if any(math.isnan(attrs[name]) for name in ("x", "y", "width", "height")):
            raise serializers.ValidationError("The box must be given in numbers.")
        return attrs


class NeutralSerializer(FrameSerializer):
    clip = serializers.IntegerField()


class MediaSerializer(serializers.Serializer):
    width = serializers.IntegerField()
    height = serializers.IntegerField()
    frame_count = serializers.IntegerField()
    has_sound = serializers.BooleanField()
    sample_rate = serializers.IntegerField()
    proxy = serializers.BooleanField(help_text="Always true: the copy for playback is made on demand")
    proxy_lead = serializers.FloatField()
    tracked = serializers.BooleanField()
    has_face = serializers.BooleanField(help_text="Whether a face was found, so that there are `poses`")
    version = serializers.IntegerField(help_text="Changes when the face is tracked again")
    problem = serializers.CharField()
    face_box = FaceBoxSerializer(allow_null=True)
    views = serializers.DictField(help_text="Centre and size of each crop, in the distances given by `poses`")
    neutral = NeutralSerializer(allow_null=True)
    unfinished = serializers.BooleanField(help_text="The recording breaks off, as when a recorder crashes")


def describe(clip: Clip) -> dict[str, Any]:
    folder, subject, box = clip.folder, clip.subject, clip.appearance.face_box
    facts = stored.read_facts(ingest.with_video(clip))
    has_neutral = subject.neutral_clip_id and Clip.with_divided().filter(pk=subject.neutral_clip_id).exists()
    return {
        **{
            name: getattr(facts, name)
            for name in ("width", "height", "frame_count", "has_sound", "proxy_lead", "unfinished")
        },
        "problem": clip.appearance.problem,
        "sample_rate": stored.SAMPLE_RATE,
        "proxy": True,
        "tracked": not clip.study.tracks_faces
        or (stored.is_tracked(folder) and not faces.is_being_tracked_again(clip)),
        "has_face": stored.has_face(folder),
        "version": stored.tracking_version(folder),
        "face_box": box and {**box, "frame": box["frame"] - clip.first_frame},
        "views": {name: view._asdict() for name, view in VIEWS.items()},
        "neutral": {"clip": subject.neutral_clip_id, "frame": subject.neutral_frame} if has_neutral else None,
    }


class MediaEndpoint(Endpoint):
    serializer_class = MediaSerializer

    @property
    def clip(self) -> Clip:
        clip = permissions.clip_for(self.user, self.kwargs["clip_id"])
        ingest.with_video(clip)
        return clip

    def described(self) -> Response:
        clip = self.clip
        return self.answer(blinding.described(self.user, clip, describe(clip)))


class Media(MediaEndpoint):
    def get(self, request: Request, clip_id: int) -> Response:
        return self.described()

    @extend_schema(request=None)
    def post(self, request: Request, clip_id: int) -> Response:
        """Try again to track the face."""
        preparing.prepare_later(self.user, self.clip)
        return self.described()


class FaceBox(MediaEndpoint):
    @extend_schema(request=FaceBoxSerializer)
    def put(self, request: Request, clip_id: int) -> Response:
        """Track the person in this box, given in pixels of one frame."""
        faces.choose_face(self.user, self.clip, self.body(FaceBoxSerializer))
        return self.described()

    @extend_schema(responses={200: MediaSerializer})
    def delete(self, request: Request, clip_id: int) -> Response:
        """Track the largest face."""
        faces.choose_face(self.user, self.clip, None)
        return self.described()


class Neutral(MediaEndpoint):
    @extend_schema(request=FrameSerializer)
    def put(self, request: Request, clip_id: int) -> Response:
        """Make this frame the subject's neutral face."""
        faces.choose_neutral(self.user, self.clip, self.body(FrameSerializer)["frame"])
        return self.described()

    @extend_schema(responses={200: MediaSerializer})
    def delete(self, request: Request, clip_id: int) -> Response:
        faces.choose_neutral(self.user, self.clip, None)
        return self.described()


urlpatterns = [
    path("clips/<int:clip_id>/media/", Media.as_view(), name="media"),
    path("clips/<int:clip_id>/face-box/", FaceBox.as_view(), name="face-box"),
    path("clips/<int:clip_id>/neutral/", Neutral.as_view(), name="neutral"),
]
