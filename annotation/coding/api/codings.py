from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.coding import checkout, editing, managing
from annotation.coding import serializers as shapes
from annotation.core import permissions
from annotation.core.api import Endpoint
from annotation.models import Coding


class CodingEndpoint(Endpoint):
    serializer_class = shapes.RevisionSerializer

    def coding(self) -> Coding:
        return permissions.coding_for(self.user, self.kwargs["coding_id"])

    def shown_coding(self) -> Coding:
        return permissions.show_coding(self.user, self.kwargs["coding_id"])


class OpenClip(Endpoint):
    serializer_class = shapes.OpenedSerializer

    @extend_schema(request=None)
    def post(self, request: Request, clip_id: int) -> Response:
        """Your coding of the clip, made and pre-filled if need be. None if someone else is coding it."""
        clip = permissions.clip_for(self.user, clip_id)
        coding = checkout.open_clip(self.user, clip)
        return self.answer({"coding": coding, "may_code_blind": checkout.may_code_blind(self.user, clip)})


class StartBlind(Endpoint):
    serializer_class = shapes.LabelledCodingSerializer

    @extend_schema(request=None, responses={201: shapes.LabelledCodingSerializer})
    def post(self, request: Request, clip_id: int) -> Response:
        """Start a blind coding. Until you submit it you see no other labels of the clip."""
        return self.answer(
            checkout.start_blind(self.user, permissions.clip_for(self.user, clip_id)), status=201
        )


class CodingsOfClip(Endpoint):
    serializer_class = shapes.CodingSerializer

    @extend_schema(responses=shapes.CodingSerializer(many=True))
    def get(self, request: Request, clip_id: int) -> Response:
        """The codings that you may see, without their labels."""
        clip = permissions.clip_for(self.user, clip_id)
        return self.page_of(permissions.visible_codings(self.user).filter(clip=clip).order_by("pk"))


class OneCoding(CodingEndpoint):
    @extend_schema(responses=shapes.LabelledCodingSerializer)
    def get(self, request: Request, coding_id: int) -> Response:
        """A coding with its labels. Once you have read someone else's, you cannot code that clip blind."""
        return Response(
            shapes.LabelledCodingSerializer(self.shown_coding(), context={"request": request}).data
        )


class Edits(CodingEndpoint):
    @extend_schema(responses=shapes.EditSerializer(many=True))
    def get(self, request: Request, coding_id: int) -> Response:
        """The edit log, oldest first."""
        edits = self.paginate_queryset(self.shown_coding().edits.select_related("user"))
        return self.get_paginated_response(shapes.EditSerializer(edits, many=True).data)

    @extend_schema(request=shapes.ChangeSerializer)
    def post(self, request: Request, coding_id: int) -> Response:
        """Remove intervals, then add others. 409 if `revision` is not the newest."""
        return self.answer(editing.edit(self.user, self.coding(), **self.body(shapes.ChangeSerializer)))


class Submit(CodingEndpoint):
    @extend_schema(request=shapes.SubmitSerializer)
    def post(self, request: Request, coding_id: int) -> Response:
        """Hand the coding in. Suggestions that are still in it count as accepted."""
        return self.answer(editing.submit(self.user, self.coding(), **self.body(shapes.SubmitSerializer)))


class Reopen(CodingEndpoint):
    @extend_schema(request=None)
    def post(self, request: Request, coding_id: int) -> Response:
        """Its last submission stands until the next. A lead takes over one whose coder is not here."""
        return self.answer(managing.reopen(self.user, self.coding()))


class Restore(CodingEndpoint):
    @extend_schema(request=shapes.RestoreSerializer)
    def post(self, request: Request, coding_id: int) -> Response:
        """Go back to an earlier revision, as a new edit."""
        return self.answer(editing.restore(self.user, self.coding(), **self.body(shapes.RestoreSerializer)))


class Activity(CodingEndpoint):
    @extend_schema(request=shapes.ActivitySerializer, responses={204: None})
    def post(self, request: Request, coding_id: int) -> Response:
        """Add to the coding's active time, and to the frames that have been on screen."""
        editing.record_activity(self.user, self.coding(), **self.body(shapes.ActivitySerializer))
        return Response(status=204)


urlpatterns = [
    path("clips/<int:clip_id>/open/", OpenClip.as_view(), name="open-clip"),
    path("clips/<int:clip_id>/blind/", StartBlind.as_view(), name="start-blind"),
    path("clips/<int:clip_id>/codings/", CodingsOfClip.as_view(), name="codings"),
    path("codings/<int:coding_id>/", OneCoding.as_view(), name="coding"),
    path("codings/<int:coding_id>/edits/", Edits.as_view(), name="edits"),
    path("codings/<int:coding_id>/submit/", Submit.as_view(), name="submit"),
    path("codings/<int:coding_id>/reopen/", Reopen.as_view(), name="reopen"),
    path("codings/<int:coding_id>/restore/", Restore.as_view(), name="restore"),
    path("codings/<int:coding_id>/activity/", Activity.as_view(), name="activity"),
]
