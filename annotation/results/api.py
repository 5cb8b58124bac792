from io import StringIO
from typing import Any

from django.http import HttpResponse
from django.urls import path
from django.utils.http import content_disposition_header
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core import permissions
from annotation.core.api import Endpoint
from annotation.domain.errors import UserError
from annotation.domain.results.combinations import MAX_LENGTH
from annotation.domain.results.scores import DECIMALS, Means
from annotation.exports.run import ExportOptions
from annotation.results import combinations, repeats
from annotation.results.agreement import score_agreement
from annotation.results.figures import Figures
from annotation.results.labels import final_labels
from annotation.results.serializers import (
    AgreementQuery,
    PlotQuery,
    RepeatsSerializer,
    SummaryQuery,
    TableQuery,
)
from annotation.results.summary import MAX_GROUPS, Summary
from annotation.results.tables import TableOptions, cells_of, table_of


def _figures(meaning: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.FloatField(allow_null=True), help_text=meaning)


class ResultRowSerializer(serializers.Serializer):
    """The columns are those of the exported table."""

    def to_representation(self, instance: dict[str, Any]) -> dict[str, Any]:
        return instance

    origin = serializers.CharField(allow_null=True)


class MeansSerializer(serializers.Serializer):
    name = serializers.CharField()
    mean = _figures("Over the subjects")
    error = _figures("The standard error of the mean")
    subjects = serializers.ListField(child=serializers.IntegerField())


class SummarySerializer(serializers.Serializer):
    measure = serializers.CharField()
    groups = serializers.ListField(child=serializers.CharField())
    model_labelled = serializers.IntegerField(help_text="Clips")
    codes = MeansSerializer(many=True, help_text="For each code, with a value for each group")
    course_code = serializers.CharField()
    course_measure = serializers.CharField()
    course_bin_s = serializers.FloatField()
    course = MeansSerializer(many=True, help_text="For each group, with a value for each time bin")


class IccSerializer(serializers.Serializer):
    targets = serializers.IntegerField(help_text="The clips or subjects that have both scores")
    absolute = serializers.FloatField(allow_null=True, help_text="ICC(2,1)")
    low = serializers.FloatField(allow_null=True, help_text="Of its 95% interval")
    high = serializers.FloatField(allow_null=True)
    consistency = serializers.FloatField(allow_null=True, help_text="ICC(3,1)")


class CodeAgreementSerializer(serializers.Serializer):
    code = serializers.CharField(source="combination.name")
    measures = serializers.DictField(child=IccSerializer())


class ScoreAgreementSerializer(serializers.Serializer):
    clips = serializers.IntegerField()
    subjects = serializers.IntegerField()
    assisted_clips = serializers.IntegerField(
        help_text="Left out, since a coder had seen suggestions or labels"
    )
    model_labelled = serializers.BooleanField()
    codes = CodeAgreementSerializer(many=True)


class CombinationSerializer(serializers.Serializer):
    text = serializers.CharField(max_length=MAX_LENGTH, help_text="Such as `smile = 6+12`")
    name = serializers.CharField(read_only=True)
    problem = serializers.CharField(read_only=True, help_text="Why it can no longer be counted")


def _attachment(text: str, kind: str, name: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(text, f"{kind}; charset=utf-8", headers=headers)


class Results(Endpoint):
    serializer_class = ResultRowSerializer

    @extend_schema(parameters=[TableQuery], responses={200: ResultRowSerializer(many=True)})
    def get(self, request: Request, study: str) -> Response:
        """The summary scores of the final labels. You can no longer code their clips blind."""
        options = TableOptions(**self.query(TableQuery))
        return self.page_of(table_of(final_labels(self.user, self.study()), options))


class ResultsFile(Endpoint):
    @extend_schema(parameters=[TableQuery], responses={(200, "text/csv"): bytes})
    def get(self, request: Request, study: str) -> HttpResponse:
        """The same table, whole."""
        options, found = ExportOptions("results", **self.query(TableQuery)), self.study()
        table_of(final_labels(self.user, found), options.table).write_csv(file := StringIO())
        return _attachment(file.getvalue(), "text/csv", options.file_name(found))


class Summarising(Endpoint):
    def summary(self, query: dict[str, Any]) -> Summary:
        summary = Summary(final_labels(self.user, self.study()), **query)
        if not summary.labels.coded_count:
            raise UserError(f"{summary.labels.study} has no final labels yet.")
        if summary.has_too_many_groups:
            raise UserError(f"At most {MAX_GROUPS} groups can be compared.")
        return summary


def _means(name: str, means: Means) -> dict[str, Any]:
    mean, error = (cells_of(part.round(DECIMALS).tolist()) for part in means[:2])
    return {"name": name, "mean": mean, "error": error, "subjects": means.sizes.tolist()}


class ResultsSummary(Summarising):
    serializer_class = SummarySerializer

    @extend_schema(parameters=[SummaryQuery])
    def get(self, request: Request, study: str) -> Response:
        """Each group's mean over its subjects, and one code's time course."""
        summary = self.summary(self.query(SummaryQuery))
        course, groups = summary.course, [group.name for group in summary.groups]
        return self.answer(
            {
                "measure": summary.measure,
                "groups": groups,
                "model_labelled": summary.labels.model_labelled_count,
                "codes": [_means(one.name, summary.means(one)) for one in summary.combinations],
                "course_code": summary.chosen.name,
                "course_measure": course.measure,
                "course_bin_s": course.bin_s,
                "course": [
                    _means(name, Means(*own)) for name, *own in zip(groups, *course.means, strict=True)
                ],
            }
        )


class ResultsPlot(Summarising):
    @extend_schema(parameters=[PlotQuery], responses={(200, "image/svg+xml"): bytes})
    def get(self, request: Request, study: str) -> HttpResponse:
        query = self.query(PlotQuery)
        name = query.pop("plot")
        figures = Figures(self.summary(query))
        if not (plot := figures.means_plot() if name == "means" else figures.course_plot()):
            raise UserError("There are too many groups to draw a line for each.")
        return _attachment(str(plot), "image/svg+xml", f"results-{name}.svg")


class ResultsAgreement(Endpoint):
    serializer_class = ScoreAgreementSerializer

    @extend_schema(parameters=[AgreementQuery])
    def get(self, request: Request, study: str) -> Response:
        """The ICC of each summary score, between coders or between a coder's two codings."""
        return self.answer(score_agreement(self.user, self.study(), **self.query(AgreementQuery)))


class Repeats(Endpoint):
    serializer_class = RepeatsSerializer

    @extend_schema(responses={201: RepeatsSerializer})
    def post(self, request: Request, study: str) -> Response:
        """Put a random sample of a coder's clips in their queue again. The answer has the count assigned."""
        found, asked = self.study(permissions.LEADS), self.body(RepeatsSerializer)
        return self.answer(asked | {"count": repeats.assign(self.user, found, **asked)}, 201)


class Combinations(Endpoint):
    serializer_class = CombinationSerializer

    @extend_schema(responses={200: CombinationSerializer(many=True)})
    def get(self, request: Request, study: str) -> Response:
        """Those that the Results page shows. Their names can be used in `combine` and in searches."""
        return self.page_of(combinations.saved_in(self.study(permissions.READERS)))

    @extend_schema(responses={201: CombinationSerializer})
    def post(self, request: Request, study: str) -> Response:
        found, text = self.study(), self.body(CombinationSerializer)["text"]
        return self.answer(combinations.Saved(text, combinations.save(self.user, found, text).name), 201)

    @extend_schema(parameters=[CombinationSerializer], responses={204: None})
    def delete(self, request: Request, study: str) -> Response:
        combinations.forget(self.user, self.study(), **self.query(CombinationSerializer))
        return Response(status=204)


urlpatterns = [
    path("studies/<str:study>/results/", Results.as_view(), name="results"),
    path("studies/<str:study>/results/table.csv", ResultsFile.as_view(), name="results-file"),
    path("studies/<str:study>/results/summary/", ResultsSummary.as_view(), name="results-summary"),
    path("studies/<str:study>/results/plot.svg", ResultsPlot.as_view(), name="results-plot"),
    path("studies/<str:study>/results/agreement/", ResultsAgreement.as_view(), name="score-agreement"),
    path("studies/<str:study>/results/repeats/", Repeats.as_view(), name="repeats"),
    path("studies/<str:study>/results/combinations/", Combinations.as_view(), name="combinations"),
]
