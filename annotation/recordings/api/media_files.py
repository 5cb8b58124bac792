"""A clip's pictures, sound and measurements as bytes. Numbers are little-endian."""

import logging
import math
import struct
import time
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from django.conf import settings
from django.http import HttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request

from annotation.blinding import blinding
from annotation.domain.errors import NotFound
from annotation.media import stored
from annotation.media.crops import VIEWS, WHOLE_FRAME, read_poses
from annotation.media.folder import ClipFolder
from annotation.models import Clip
from annotation.recordings import ingest
from annotation.recordings.api.media import MediaEndpoint
from annotation.trials import wholes

BYTES = "application/octet-stream"
_LONGEST_SOUND = 60
_FURTHEST_SECOND = 1e6


class PictureQuery(serializers.Serializer):
    view = serializers.ChoiceField([WHOLE_FRAME, *VIEWS], default=WHOLE_FRAME)
    width = serializers.IntegerField(min_value=16, max_value=8192, default=None)


class StillsQuery(PictureQuery):
    first = serializers.IntegerField(min_value=0)
    count = serializers.IntegerField(min_value=1, max_value=64, default=1)


class PointsQuery(serializers.Serializer):
    first = serializers.IntegerField(min_value=0)
    count = serializers.IntegerField(min_value=1, max_value=256, default=1)


class Stretch(serializers.Serializer):
    longest = math.inf
    start = serializers.FloatField(min_value=-_FURTHEST_SECOND, help_text="Seconds on the clip's clock")
    end = serializers.FloatField(max_value=_FURTHEST_SECOND)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not attrs["start"] < attrs["end"]:
            raise serializers.ValidationError("The end must come after the start.")
        if attrs["end"] - attrs["start"] > self.longest:
            raise serializers.ValidationError(f"At most {self.longest} seconds can be asked for.")
        return attrs


class SoundQuery(Stretch):
    longest = _LONGEST_SOUND


class ColumnsQuery(Stretch):
    columns = serializers.IntegerField(min_value=1, max_value=4096)


@lru_cache(maxsize=4096)
def _log_once(minute: int, user: str, address: str, clip_id: int, what: str) -> None:
    """Stepping through a clip asks thirty times a second, so one line stands for a minute."""
    logging.getLogger("facslab.media_access").info("%s %s clip %s %s", user, address, clip_id, what)


def gives(content_type: str, *queries: type[serializers.Serializer]) -> Callable:
    return extend_schema(parameters=list(queries), responses={(200, content_type): OpenApiTypes.BINARY})


class MediaFile(MediaEndpoint):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)

    @property
    def clip(self) -> Clip:
        """Of a recording that has trials, coders get only the neutral frame."""
        clip = wholes.clip_for(self.user, self.kwargs["clip_id"], self.kwargs.get("frame"))
        ingest.with_video(clip)
        return clip

    def folder(self, has: Callable[[ClipFolder], bool] | None = None, missing: str = "") -> ClipFolder:
        clip = self.clip
        if has and not has(clip.folder):
            raise NotFound(missing)
        address, what = self.request.META.get("REMOTE_ADDR", "-"), type(self).__name__.lower()
        _log_once(int(time.time() / 60), self.user.username, address, clip.pk, what)
        return clip.folder

    def send(self, content: bytes, content_type: str = BYTES) -> HttpResponse:
        return HttpResponse(content, content_type, headers={"Cache-Control": "private, max-age=600"})


class Clock(MediaFile):
    @gives(BYTES)
    def get(self, request: Request, clip_id: int) -> HttpResponse:
        """float64 seconds: the start of each frame, then the end of the last."""
        return self.send(stored.read_clock(self.folder()).edges.astype("<f8").tobytes())


class Stills(MediaFile):
    @gives(BYTES, StillsQuery)
    def get(self, request: Request, clip_id: int) -> HttpResponse:
        """For each frame, a uint32 length and a JPEG of that length."""
        from annotation.media.stills import stills

        jpegs = stills(self.folder(), cache_bytes=settings.FRAME_CACHE_BYTES, **self.query(StillsQuery))
        return self.send(b"".join(struct.pack("<I", len(jpeg)) + jpeg for jpeg in jpegs))


class Jpeg(MediaFile):
    @gives("image/jpeg", PictureQuery)
    @extend_schema(operation_id="clips_frame_jpeg")
    def get(self, request: Request, clip_id: int, frame: int) -> HttpResponse:
        """One frame, or its face, mouth or eyes."""
        from annotation.media.stills import stills

        (jpeg,) = stills(self.folder(), frame, 1, settings.FRAME_CACHE_BYTES, **self.query(PictureQuery))
        return self.send(jpeg, "image/jpeg")


class Png(MediaFile):
    @gives("image/png")
    @extend_schema(operation_id="clips_frame_png")
    def get(self, request: Request, clip_id: int, frame: int) -> HttpResponse:
        """One frame at full size, decoded from the original."""
        from annotation.media.frames import read_frame, to_png

        return self.send(to_png(read_frame(self.folder(), frame)), "image/png")


class Thumbnail(MediaFile):
    @gives("image/jpeg")
    def get(self, request: Request, clip_id: int) -> HttpResponse:
        if not (folder := self.folder()).excerpt:
            return self.send((folder.root / stored.THUMBNAIL).read_bytes(), "image/jpeg")
        from annotation.media.stills import stills

        (jpeg,) = stills(folder, 0, 1, settings.FRAME_CACHE_BYTES, width=stored.THUMBNAIL_SIDE)
        return self.send(jpeg, "image/jpeg")


class SoundFile(MediaFile):
    @property
    def clip(self) -> Clip:
        clip = super().clip
        blinding.require_sound(self.user, clip.study)
        return clip


class Waveform(SoundFile):
    @gives(BYTES, ColumnsQuery)
    def get(self, request: Request, clip_id: int) -> HttpResponse:
        """int8: the lowest and highest value of each column, where 127 is the clip's peak."""
        from annotation.media.sound_pictures import waveform

        return self.send(waveform(self.folder(), **self.query(ColumnsQuery)).tobytes())


class Spectrogram(SoundFile):
    @gives("image/png", ColumnsQuery)
    def get(self, request: Request, clip_id: int) -> HttpResponse:
        """128 rows, from 8 kHz down; white is loud."""
        from annotation.media.sound_pictures import spectrogram

        return self.send(spectrogram(self.folder(), **self.query(ColumnsQuery)), "image/png")


class Sound(SoundFile):
    @gives("audio/wav", SoundQuery)
    def get(self, request: Request, clip_id: int) -> HttpResponse:
        """Up to a minute of the sound, at 16 kHz."""
        from annotation.media.sound_pictures import as_wav

        return self.send(as_wav(self.folder(), **self.query(SoundQuery)), "audio/wav")


class Poses(MediaFile):
    @gives(BYTES)
    def get(self, request: Request, clip_id: int) -> HttpResponse:
        """float32 for each frame: x and y of the point between the eyes, their distance and their slope."""
        poses = read_poses(self.folder(stored.has_face, "No face has been found."))
        assert poses is not None
        return self.send(poses.astype("<f4").tobytes())


class Points(MediaFile):
    @gives(BYTES, PointsQuery)
    def get(self, request: Request, clip_id: int) -> HttpResponse:
        """float32 x and y of 468 points for each frame; NaN where there is no face."""
        points = stored.read_points(self.folder(stored.is_tracked, "The face has not been tracked yet."))
        assert points is not None
        asked = self.query(PointsQuery)
        return self.send(points[asked["first"] : asked["first"] + asked["count"], :, :2].tobytes())


urlpatterns = [
    *(
        path(f"clips/<int:clip_id>/{view.__name__.lower()}/", view.as_view(), name=view.__name__.lower())
        for view in (Clock, Stills, Thumbnail, Waveform, Spectrogram, Sound, Poses, Points)
    ),
    path("clips/<int:clip_id>/frames/<int:frame>.jpg", Jpeg.as_view(), name="frame-jpeg"),
    path("clips/<int:clip_id>/frames/<int:frame>.png", Png.as_view(), name="frame-png"),
]
