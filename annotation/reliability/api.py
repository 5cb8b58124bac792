from django.http import HttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core.api import Endpoint
from annotation.reliability import figures, writing
from annotation.reliability.report import next_with_disagreements, reliability
from annotation.reliability.serializers import NextPairQuery, ReportQuery, SectionQuery

CONTENT_TYPES = {"csv": "text/csv", "txt": "text/plain", "svg": "image/svg+xml"}


class NextPairSerializer(serializers.Serializer):
    number = serializers.IntegerField(help_text="Ask again with `start` one higher")
    clip = serializers.IntegerField()
    first = serializers.IntegerField(help_text="A coding")
    second = serializers.IntegerField()


class Reliability(Endpoint):
    @extend_schema(parameters=[ReportQuery], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, study: str) -> Response:
        """Agreement for each AU, as `facslab reliability --json` prints it. An undefined value is null."""
        return Response(writing.as_json(reliability(self.user, self.study(), **self.query(ReportQuery))))


class ReliabilityFile(Endpoint):
    @extend_schema(
        parameters=[SectionQuery, OpenApiParameter("report_file", location="path", enum=figures.FILES)],
        responses={(200, kind): OpenApiTypes.STR for kind in CONTENT_TYPES.values()},
    )
    def get(self, request: Request, study: str, report_file: str) -> HttpResponse:
        """The table, the methods paragraph or a plot."""
        query = self.query(SectionQuery)
        report = reliability(self.user, self.study(), query["filters"])
        text = figures.file_text(report, report_file, query["assisted"])
        name = f"reliability-{'assisted-' if query['assisted'] else ''}{report_file}"
        response = HttpResponse(text, content_type=f"{CONTENT_TYPES[report_file[-3:]]}; charset=utf-8")
        response["Content-Disposition"] = f'attachment; filename="{name}"'
        return response


class NextPair(Endpoint):
    serializer_class = NextPairSerializer

    @extend_schema(parameters=[NextPairQuery], responses={200: NextPairSerializer, 204: None})
    def get(self, request: Request, study: str) -> Response:
        """The next pair of codings with disagreements behind a figure. 204 when there are no more."""
        found = next_with_disagreements(self.user, self.study(), **self.query(NextPairQuery))
        if not found:
            return Response(status=204)
        number, (first, second) = found
        return self.answer(
            {"number": number, "clip": first.clip, "first": first.coding, "second": second.coding}
        )


urlpatterns = [
    path("studies/<str:study>/reliability/", Reliability.as_view(), name="reliability"),
    path(
        "studies/<str:study>/reliability/files/<str:report_file>",
        ReliabilityFile.as_view(),
        name="reliability-file",
    ),
    path("studies/<str:study>/reliability/next-pair/", NextPair.as_view(), name="next-pair"),
]
