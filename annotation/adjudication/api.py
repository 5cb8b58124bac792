from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.adjudication import adjudication, comparing
from annotation.coding.api.codings import CodingEndpoint
from annotation.coding.serializers import IntervalSerializer, LabelledCodingSerializer, as_json
from annotation.core import permissions
from annotation.core.api import Endpoint
from annotation.domain.agreement.disagreements import KINDS
from annotation.models import Decision, Submission
from annotation.reliability.serializers import CellQuery


class CodingComparisonQuery(CellQuery):
    first = serializers.IntegerField(help_text="A coding")
    second = serializers.IntegerField(help_text="Another of the same clip")
    latest = serializers.BooleanField(default=False, help_text="Their latest submissions, not their first")


class VersionSerializer(serializers.Serializer):
    coder = serializers.CharField()
    model_labelled = serializers.SerializerMethodField()
    coded = serializers.ListField(source="coded_aus", child=serializers.CharField())
    intervals = serializers.SerializerMethodField()

    def get_model_labelled(self, submission: Submission) -> bool:
        return submission.coding.origin == submission.coding.Origin.MODEL

    @extend_schema_field(IntervalSerializer(many=True))
    def get_intervals(self, submission: Submission) -> list[dict[str, Any]]:
        return as_json(submission.labels().intervals)


class DisagreementSerializer(serializers.Serializer):
    au = serializers.CharField()
    onset = serializers.IntegerField()
    offset = serializers.IntegerField()
    kind = serializers.CharField(help_text=f"One of: {', '.join(KINDS)}")
    only = serializers.CharField(help_text="“first” or “second” when that coder alone marked the frames")


class SideBySideSerializer(serializers.Serializer):
    first = VersionSerializer()
    second = VersionSerializer()
    disagreements = DisagreementSerializer(many=True)
    score = serializers.FloatField(allow_null=True, help_text="MCC of all the AUs' frames together")


class ClipToSettleSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    subject = serializers.CharField()
    name = serializers.CharField()
    consensus = serializers.CharField(
        source="stage",
        help_text="not started, in progress, submitted, or outdated if a coder has submitted since",
    )


class DecisionSerializer(serializers.ModelSerializer):
    user = serializers.CharField(read_only=True, allow_null=True)

    class Meta:
        model = Decision
        fields = ["au", "onset", "offset", "reason", "user", "at"]


class CodingComparison(Endpoint):
    serializer_class = SideBySideSerializer

    @extend_schema(parameters=[CodingComparisonQuery])
    def get(self, request: Request) -> Response:
        """Two submitted codings and their disagreements. You cannot code the clip blind afterwards."""
        query = self.query(CodingComparisonQuery)
        return self.answer(
            comparing.side_by_side(self.user, query.pop("first"), query.pop("second"), **query)
        )


class ClipsToSettle(Endpoint):
    serializer_class = ClipToSettleSerializer

    @extend_schema(responses=ClipToSettleSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """The clips that two coders have submitted."""
        return self.page_of(adjudication.clips_to_settle(self.user, self.study()))


class Consensus(Endpoint):
    serializer_class = LabelledCodingSerializer

    @extend_schema(request=None)
    def post(self, request: Request, clip_id: int) -> Response:
        """The clip's consensus, started from what both agreed. Edit and submit it as any coding."""
        return self.answer(adjudication.consensus_of(self.user, permissions.clip_for(self.user, clip_id)))


class Decisions(CodingEndpoint):
    pagination_class = None

    @extend_schema(responses=DecisionSerializer(many=True))
    def get(self, request: Request, coding_id: int) -> Response:
        decisions = self.shown_coding().decisions.select_related("user").order_by("onset", "au")
        return Response(DecisionSerializer(decisions, many=True).data)

    @extend_schema(request=DecisionSerializer, responses=DecisionSerializer)
    def post(self, request: Request, coding_id: int) -> Response:
        """Note that a disagreement is settled, and why."""
        decision = adjudication.decide(self.user, self.coding(), **self.body(DecisionSerializer))
        return Response(DecisionSerializer(decision).data)


urlpatterns = [
    path("comparison/", CodingComparison.as_view(), name="comparison"),
    path("studies/<str:study>/adjudication/", ClipsToSettle.as_view(), name="adjudication"),
    path("clips/<int:clip_id>/consensus/", Consensus.as_view(), name="consensus"),
    path("codings/<int:coding_id>/decisions/", Decisions.as_view(), name="decisions"),
]
