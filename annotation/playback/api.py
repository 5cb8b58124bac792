"""The copy for playback: in pieces for the editor, and as one file for programs."""

import math

from django.conf import settings
from django.http import HttpResponse, HttpResponseBase
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.blinding import blinding
from annotation.domain.clock import FrameClock
from annotation.media import stored
from annotation.media.urgency import ask_jobs_to_rest
from annotation.playback.byte_ranges import ranged_response
from annotation.recordings.api.media_files import MediaFile, SoundFile, gives

_NOT_KEPT = {"Cache-Control": "private, no-store"}


class PlaceSerializer(serializers.Serializer):
    frame = serializers.IntegerField(min_value=0, default=0)


class PieceQuery(serializers.Serializer):
    at = serializers.FloatField(min_value=0, help_text="Seconds on the clip's clock, plus `proxy_lead`")

    def validate_at(self, at: float) -> float:
        if not math.isfinite(at):
            raise serializers.ValidationError("The time must be a number.")
        return at


class Playback(MediaFile):
    @extend_schema(request=PlaceSerializer, responses={204: None})
    def post(self, request: Request, clip_id: int) -> Response:
        """Have the copy for playback made ahead from this frame on, and kept for a few minutes."""
        from annotation.playback import ahead

        ahead.want(self.clip, self.body(PlaceSerializer)["frame"])
        return Response(status=204)


class PicturePiece(MediaFile):
    @gives("video/mp4", PieceQuery)
    def get(self, request: Request, clip_id: int) -> HttpResponse:
        """The piece of the copy's pictures that holds this time, as fragmented MP4."""
        from annotation.media import pieces

        folder = self.folder()
        frame = int(FrameClock(pieces.edges_of(folder)).frame_at(self.query(PieceQuery)["at"]))
        if not pieces.path_of(folder, number := frame // pieces.FRAMES).exists():
            ask_jobs_to_rest(folder.cache.parent)
        content = pieces.piece(folder, number, settings.FRAME_CACHE_BYTES)
        return HttpResponse(content, "video/mp4", headers=_NOT_KEPT)


class SoundPiece(SoundFile):
    @gives("audio/mp4", PieceQuery)
    def get(self, request: Request, clip_id: int) -> HttpResponse:
        """The piece of the copy's sound that holds this time, as fragmented MP4."""
        from annotation.playback import sound

        folder = self.folder(lambda folder: stored.read_facts(folder).has_sound, "This clip has no sound.")
        number = min(int(self.query(PieceQuery)["at"] / sound.SECONDS), sound.count(folder) - 1)
        return HttpResponse(
            sound.piece(folder, number, settings.FRAME_CACHE_BYTES), "audio/mp4", headers=_NOT_KEPT
        )


class Proxy(MediaFile):
    @gives("video/mp4")
    def get(self, request: Request, clip_id: int) -> HttpResponseBase:
        """The copy for playback. Its times are the clip's plus `proxy_lead`. Honours Range.

        What the cache lacks of it is made first, which for a long clip takes a while.
        """
        from annotation.playback.joining import joined

        folder, hidden = self.folder(), blinding.hidden_from(self.user, self.clip.study)
        file = joined(
            folder, stored.read_facts(folder).has_sound and not hidden.speech, settings.FRAME_CACHE_BYTES
        )
        response = ranged_response(file, "video/mp4", request.headers.get("Range", ""))
        response["Cache-Control"] = _NOT_KEPT["Cache-Control"]
        return response


urlpatterns = [
    path("clips/<int:clip_id>/playback/", Playback.as_view(), name="playback"),
    path("clips/<int:clip_id>/playback/pictures/", PicturePiece.as_view(), name="playback-pictures"),
    path("clips/<int:clip_id>/playback/sound/", SoundPiece.as_view(), name="playback-sound"),
    path("clips/<int:clip_id>/proxy/", Proxy.as_view(), name="proxy"),
]
