import struct
from typing import Any

from django.conf import settings
from django.http import HttpResponse
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.cameras import attaching, attachments
from annotation.cameras.attachments import CAMERA, KINDS, MAX_OFFSET
from annotation.core import permissions
from annotation.core.api import Endpoint
from annotation.jobs.api import JobSerializer
from annotation.models import Clip
from annotation.recordings.api.media_files import BYTES, MediaFile, gives
from annotation.trials import wholes

_OFFSET: dict[str, Any] = {
    "min_value": -MAX_OFFSET,
    "max_value": MAX_OFFSET,
    "help_text": "How many seconds after the recording it starts",
}


class AttachmentKindSerializer(serializers.Serializer):
    attachment = serializers.ChoiceField(list(KINDS))


class AttachSerializer(AttachmentKindSerializer):
    file = serializers.FileField()
    offset = serializers.FloatField(default=None, **_OFFSET)


class NudgeSerializer(AttachmentKindSerializer):
    offset = serializers.FloatField(**_OFFSET)


class AttachmentSerializer(serializers.Serializer):
    attachment = serializers.ChoiceField(list(KINDS), source="kind")
    name = serializers.CharField()
    duration = serializers.FloatField()
    offset = serializers.FloatField(**_OFFSET)
    found_offset = serializers.FloatField(allow_null=True, help_text="What the sound says")


class CameraSerializer(serializers.Serializer):
    running = serializers.ListField(
        child=serializers.IntegerField(), allow_null=True, help_text="The clip's first and last frame with it"
    )


class CameraStillsQuery(serializers.Serializer):
    first = serializers.IntegerField(min_value=0, help_text="A frame of the clip, not of the second camera")
    count = serializers.IntegerField(min_value=1, max_value=64, default=1)
    width = serializers.IntegerField(min_value=16, max_value=8192, default=None)


class ForLeads(Endpoint):
    serializer_class = AttachmentSerializer
    pagination_class = None

    @property
    def clip(self) -> Clip:
        return wholes.clip_for_lead(self.user, self.kwargs["clip_id"])


class Attachments(ForLeads):
    @extend_schema(responses=AttachmentSerializer(many=True))
    def get(self, request: Request, clip_id: int) -> Response:
        """The second camera and the sound file of the clip's recording."""
        return Response(self.get_serializer(attachments.read_all(self.clip.folder), many=True).data)

    @extend_schema(request=NudgeSerializer)
    def put(self, request: Request, clip_id: int) -> Response:
        """Change the offset. A sound file follows in the background."""
        clip, body = self.clip, self.body(NudgeSerializer)
        return self.answer(attaching.nudge(self.user, clip, body["attachment"], body["offset"]))

    @extend_schema(parameters=[AttachmentKindSerializer], responses={204: None})
    def delete(self, request: Request, clip_id: int) -> Response:
        attaching.detach(self.user, self.clip, self.query(AttachmentKindSerializer)["attachment"])
        return Response(status=204)


class Attach(ForLeads):
    parser_classes = [MultiPartParser]

    @extend_schema(request=AttachSerializer, responses={202: JobSerializer})
    def post(self, request: Request, clip_id: int) -> Response:
        """Attach a file, in place of any of its kind. Without an offset, it is found from the sound."""
        clip, body = self.clip, self.body(AttachSerializer)
        job = attaching.attach(self.user, clip, body["attachment"], body["file"], body["offset"])
        return Response(JobSerializer(job).data, 202)


class Camera(Endpoint):
    serializer_class = CameraSerializer

    def get(self, request: Request, clip_id: int) -> Response:
        """When the second camera ran during this clip."""
        clip = permissions.clip_for(self.user, clip_id)
        _, running = attachments.matching_frames(clip.folder, attaching.attached(clip, CAMERA))
        return self.answer({"running": running})


class CameraStills(MediaFile):
    @gives(BYTES, CameraStillsQuery)
    def get(self, request: Request, clip_id: int) -> HttpResponse:
        """What the second camera shows during each of the clip's frames: a uint32 length and a JPEG."""
        from annotation.media.decoding import check_frame
        from annotation.media.stills import stills_of

        folder, camera = self.folder(), attaching.attached(self.clip, CAMERA)
        asked, (frames, _) = self.query(CameraStillsQuery), attachments.matching_frames(folder, camera)
        check_frame(asked["first"], len(frames))
        source = attachments.folder_for(folder, camera.key)
        shown = frames[asked["first"] :][: asked["count"]].tolist()
        jpegs = stills_of(source, shown, settings.FRAME_CACHE_BYTES, width=asked["width"])
        response = self.send(b"".join(struct.pack("<I", len(jpeg)) + jpeg for jpeg in jpegs))
        response["Cache-Control"] = "private, no-store"  # a nudge changes what an address means
        return response


urlpatterns = [
    path("clips/<int:clip_id>/attachments/", Attachments.as_view(), name="attachments"),
    path("clips/<int:clip_id>/attachments/file/", Attach.as_view(), name="attach"),
    path("clips/<int:clip_id>/camera/", Camera.as_view(), name="camera"),
    path("clips/<int:clip_id>/camera/stills/", CameraStills.as_view(), name="camera-stills"),
]
