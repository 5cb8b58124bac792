"""How codings and edits look in the API."""

from collections.abc import Iterable
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from annotation.coding import editing
from annotation.domain import facs, labels
from annotation.domain.labels import Change, Interval
from annotation.models import Coding, Edit

MAX_INTERVALS_AN_EDIT = 50_000


def _max_length(field: str) -> int | None:
    return getattr(Edit._meta.get_field(field), "max_length", None)


def as_json(intervals: Iterable[Interval]) -> list[dict[str, Any]]:
    return [interval._asdict() for interval in intervals]


class IntervalSerializer(serializers.Serializer):
    au = serializers.CharField(max_length=facs.MAX_CODE_LENGTH)
    onset = serializers.IntegerField(min_value=0)
    offset = serializers.IntegerField(min_value=0, help_text="The last frame")
    state = serializers.ChoiceField(labels.STATES, required=False)
    intensity = serializers.ChoiceField(facs.INTENSITIES, required=False, allow_blank=True)
    side = serializers.ChoiceField(facs.SIDES, required=False, allow_blank=True)
    apex = serializers.IntegerField(required=False, allow_null=True)
    provenance = serializers.ChoiceField(labels.PROVENANCES, required=False)

    def to_representation(self, instance: Interval) -> dict[str, Any]:
        return instance._asdict()

    def validate(self, attrs: dict[str, Any]) -> Interval:
        return Interval(**attrs)


class CodingSerializer(serializers.ModelSerializer):
    class Meta:
        model = Coding
        fields = [
            "id",
            "clip",
            "coder",
            "kind",
            "origin",
            "status",
            "assisted_by",
            "revision",
            "submitted_at",
        ]

    def to_representation(self, coding: Coding) -> dict[str, Any]:
        shown = super().to_representation(coding)
        # Told that theirs is the second, a coder would know that the clip is a check. A preview is neither.
        if coding.kind == Coding.Kind.SECOND and (coding.is_preview or (coding.blind and coding.is_open)):
            shown["kind"] = Coding.Kind.PRIMARY
        return shown


class LabelledCodingSerializer(CodingSerializer):
    coded = serializers.ListField(source="coded_aus", child=serializers.CharField())
    editable = serializers.SerializerMethodField()
    intervals = serializers.SerializerMethodField()
    submitted_intervals = serializers.SerializerMethodField(
        help_text="As exported. Null unless it is submitted"
    )

    class Meta(CodingSerializer.Meta):
        fields = [*CodingSerializer.Meta.fields, "editable", "coded", "intervals", "submitted_intervals"]

    def get_editable(self, coding: Coding) -> bool:
        return editing.may_edit(self.context["request"].user, coding)

    @extend_schema_field(IntervalSerializer(many=True))
    def get_intervals(self, coding: Coding) -> list[dict[str, Any]]:
        return as_json(coding.labels().intervals)

    @extend_schema_field(IntervalSerializer(many=True, allow_null=True))
    def get_submitted_intervals(self, coding: Coding) -> list[dict[str, Any]] | None:
        if coding.status != Coding.Status.SUBMITTED:
            return None
        return as_json(coding.submissions.get(is_current=True).labels().intervals)


class OpenedSerializer(serializers.Serializer):
    coding = LabelledCodingSerializer(allow_null=True)
    may_code_blind = serializers.BooleanField()


class TicketSerializer(serializers.Serializer):
    revision = serializers.IntegerField(min_value=0, help_text="The revision that this builds on")
    request_id = serializers.CharField(
        max_length=_max_length("request_id"), default="", help_text="Makes it safe to send again"
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        ticket = editing.Ticket(attrs.pop("revision"), attrs.pop("request_id"))
        return {"ticket": ticket, **attrs}


class ChangeSerializer(TicketSerializer):
    kind = serializers.ChoiceField([Edit.Kind.EDIT, Edit.Kind.UNDO, Edit.Kind.REDO], default=Edit.Kind.EDIT)
    remove = serializers.ListField(child=IntervalSerializer(), default=list, max_length=MAX_INTERVALS_AN_EDIT)
    add = serializers.ListField(child=IntervalSerializer(), default=list, max_length=MAX_INTERVALS_AN_EDIT)
    coded = serializers.DictField(child=serializers.BooleanField(), default=dict)
    reason = serializers.CharField(max_length=_max_length("reason"), default="", allow_blank=True)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        change = Change(tuple(attrs.pop("remove")), tuple(attrs.pop("add")), attrs.pop("coded"))
        return {"change": change, **super().validate(attrs)}


class SubmitSerializer(TicketSerializer):
    absent = serializers.ListField(
        child=serializers.CharField(), default=list, help_text="AUs with no marks that were looked for"
    )


class RestoreSerializer(TicketSerializer):
    to_revision = serializers.IntegerField(min_value=0)


class ActivitySerializer(serializers.Serializer):
    seconds = serializers.IntegerField(min_value=0, max_value=3600, help_text="Since the last report")
    seen = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField(min_value=0), min_length=2, max_length=2),
        default=list,
        max_length=10_000,
    )


class RevisionSerializer(serializers.Serializer):
    revision = serializers.IntegerField()


class EditSerializer(serializers.ModelSerializer):
    user = serializers.CharField(allow_null=True)
    remove = IntervalSerializer(source="applied.remove", many=True, read_only=True)
    add = IntervalSerializer(source="applied.add", many=True, read_only=True)
    coded = serializers.DictField(source="applied.coded", child=serializers.BooleanField())

    class Meta:
        model = Edit
        fields = ["revision", "request_id", "kind", "user", "at", "reason", "remove", "add", "coded"]
