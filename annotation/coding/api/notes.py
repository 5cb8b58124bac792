from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.coding.api.codings import CodingEndpoint
from annotation.core import permissions
from annotation.domain.errors import UserError
from annotation.models import Coding, Note


class NoteSerializer(serializers.ModelSerializer):
    author = serializers.CharField(read_only=True, allow_null=True)

    class Meta:
        model = Note
        fields = ["id", "frame", "text", "author"]


class NoteEndpoint(CodingEndpoint):
    serializer_class = NoteSerializer  # type: ignore[assignment]

    def written(self, coding: Coding) -> dict[str, Any]:
        permissions.require(self.user, coding.clip.study, permissions.CODERS)
        if coding.kind == Coding.Kind.SUGGESTION:
            raise UserError("Suggestions are replaced by newer ones, so they take no notes.")
        fields = self.body(NoteSerializer)
        if fields["frame"] >= coding.clip.frame_count:
            raise UserError(f"The clip's frames are 0-{coding.clip.frame_count - 1}.")
        return fields


class Notes(NoteEndpoint):
    @extend_schema(responses=NoteSerializer(many=True))
    def get(self, request: Request, coding_id: int) -> Response:
        """The notes pinned to a coding's frames."""
        return self.page_of(self.shown_coding().notes.select_related("author"))

    @extend_schema(responses={201: NoteSerializer})
    def post(self, request: Request, coding_id: int) -> Response:
        coding = self.coding()
        return self.answer(coding.notes.create(author=self.user, **self.written(coding)), status=201)


class OneNote(NoteEndpoint):
    def own_note(self) -> Note:
        own = self.coding().notes.filter(author=self.user)
        return permissions.get_or_404(own, "such note of yours", pk=self.kwargs["note_id"])

    def put(self, request: Request, coding_id: int, note_id: int) -> Response:
        note = self.own_note()
        vars(note).update(self.written(note.coding))
        note.save()
        return self.answer(note)

    def delete(self, request: Request, coding_id: int, note_id: int) -> Response:
        self.own_note().delete()
        return Response(status=204)


urlpatterns = [
    path("codings/<int:coding_id>/notes/", Notes.as_view(), name="notes"),
    path("codings/<int:coding_id>/notes/<int:note_id>/", OneNote.as_view(), name="note"),
]
