from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.blinding import blinding
from annotation.codebook import rules
from annotation.coding import checkout, editor_context
from annotation.coding.api.notes import NoteSerializer
from annotation.coding.serializers import CodingSerializer, LabelledCodingSerializer
from annotation.core import permissions
from annotation.core.api import Endpoint
from annotation.models import KeyChoice, Role
from annotation.recordings.api import media

MAX_KEYS = 500


class VisitSerializer(serializers.Serializer):
    coding = serializers.IntegerField(default=None, help_text="Open this coding rather than your own")


class KeysSerializer(serializers.Serializer):
    keys = serializers.DictField(child=serializers.CharField(max_length=40), help_text="By command")

    def validate_keys(self, keys: dict[str, str]) -> dict[str, str]:
        if len(keys) > MAX_KEYS or not all(len(name) <= 60 and name.isprintable() for name in keys):
            raise serializers.ValidationError(f"At most {MAX_KEYS} commands, each named in 60 characters.")
        return keys


class Keys(Endpoint):
    serializer_class = KeysSerializer

    def get(self, request: Request) -> Response:
        """The keys that you have chosen in the editor."""
        return self.answer({"keys": _keys_of(self)})

    def put(self, request: Request) -> Response:
        choice, _ = KeyChoice.objects.update_or_create(user=self.user, defaults=self.body(KeysSerializer))
        return self.answer(choice)


def _keys_of(endpoint: Endpoint) -> dict[str, str]:
    return KeyChoice.objects.filter(user=endpoint.user).values_list("keys", flat=True).first() or {}


class OpenEditor(media.MediaEndpoint):
    @extend_schema(request=None, parameters=[VisitSerializer], responses=OpenApiTypes.OBJECT)
    def post(self, request: Request, clip_id: int) -> Response:
        """Open the clip, and get all that the editor needs in one answer."""
        user, clip = self.user, self.clip
        described = blinding.described(user, clip, media.describe(clip))
        visit = editor_context.visit(user, clip, self.query(VisitSerializer)["coding"], request.query_params)
        coding, may_code = visit.coding, checkout.may_code(user, clip)
        following = editor_context.next_clip(user, clip) if may_code else None
        is_lead = permissions.role_of(user, clip.study) == Role.LEAD
        opened = {
            "user": user.username,
            "clip": {"id": clip.pk, "key": clip.key, "name": clip.shown_name, "study": clip.study.name},
            "media": described,
            "aus": [rules.described(code) for code in clip.study.codes.all()],
            "rules": editor_context.rules_of(clip.study),
            "coding": coding and LabelledCodingSerializer(coding, context={"request": request}).data,
            "codings": CodingSerializer(editor_context.labelled_codings(user, clip), many=True).data,
            "may_code": may_code,
            "may_code_blind": checkout.may_code_blind(user, clip),
            "may_reopen": may_code and bool(coding and (is_lead or coding.user_id == user.pk)),
            "notes": NoteSerializer(coding.notes.select_related("author") if coding else [], many=True).data,
            "keys": _keys_of(self),
            "next": following and {"id": following.pk, "url": following.get_absolute_url()},
            "extensions": editor_context.extensions(visit),
        }
        return Response(opened)


urlpatterns = [
    path("clips/<int:clip_id>/editor/", OpenEditor.as_view(), name="open-editor"),
    path("editor/keys/", Keys.as_view(), name="editor-keys"),
]
