from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core import permissions
from annotation.core.api import Endpoint
from annotation.domain.errors import NotFound
from annotation.jobs.api import JobSerializer
from annotation.models import Job, Study
from models_app.models import LipCheck
from models_app.speech_activity import lip_check, report


class SpeechSourceSerializer(serializers.Serializer):
    source = serializers.ChoiceField(  # type: ignore[assignment]
        report.SOURCES, required=False, help_text="By default curated, if the study has such labels"
    )


class OccurrenceTallySerializer(serializers.Serializer):
    intervals = serializers.IntegerField(help_text="Those in which the AU was scored")
    intervals_with = serializers.IntegerField()
    seconds = serializers.FloatField()
    seconds_with = serializers.FloatField()
    share_of_intervals = serializers.FloatField(allow_null=True)
    share_of_time = serializers.FloatField(allow_null=True)


class OccurrenceSerializer(serializers.Serializer):
    au = serializers.CharField()
    speaking = OccurrenceTallySerializer()
    silent = OccurrenceTallySerializer()
    verdict = serializers.CharField()


class SpeechReportSerializer(SpeechSourceSerializer):
    protocol = serializers.CharField()
    model_labelled = serializers.BooleanField()
    clips = serializers.IntegerField()
    from_picture = serializers.IntegerField(help_text="Clips in which speech was told without words")
    left_out = serializers.IntegerField(help_text="Clips in which nothing tells speech from silence")
    outdated_since = serializers.DateTimeField(
        allow_null=True, help_text="When a large study was counted, if it has changed since"
    )
    aus = OccurrenceSerializer(many=True)


class LipCheckSerializer(serializers.ModelSerializer):
    better = serializers.CharField()

    class Meta:
        model = LipCheck
        fields = ["accuracy", "better", "clip_count", "subject_count", "checked_at"]


class SpeechOrExpression(Endpoint):
    serializer_class = SpeechReportSerializer

    def chosen(self) -> tuple[Study, str]:
        study = self.study(permissions.READERS)
        return study, self.query(SpeechSourceSerializer).get("source") or report.default_source(study)

    @extend_schema(
        parameters=[SpeechSourceSerializer], responses={200: SpeechReportSerializer, 202: JobSerializer}
    )
    def get(self, request: Request, study: str) -> Response:
        """How often each AU occurs in speech and in silence. A large study is first counted by a job."""
        found = report.speech_report(self.user, *self.chosen())
        return Response(JobSerializer(found).data, 202) if isinstance(found, Job) else self.answer(found)

    @extend_schema(parameters=[SpeechSourceSerializer], request=None, responses={202: JobSerializer})
    def post(self, request: Request, study: str) -> Response:
        """Count a large study again."""
        return Response(JobSerializer(report.count_later(self.user, *self.chosen())).data, 202)


class LipChecks(Endpoint):
    serializer_class = LipCheckSerializer

    def get(self, request: Request, study: str) -> Response:
        """How well the lips' shape and hue told speech from silence in this study."""
        if found := lip_check.last_check(self.user, self.study()):
            return self.answer(found)
        raise NotFound("This study has not been checked yet.")

    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, study: str) -> Response:
        """Measure both on subjects left out of training, and use the better from now on."""
        return Response(JobSerializer(lip_check.check_later(self.user, self.study())).data, 202)


urlpatterns = [
    path(
        "studies/<str:study>/speech-or-expression/", SpeechOrExpression.as_view(), name="speech-or-expression"
    ),
    path("studies/<str:study>/lip-check/", LipChecks.as_view(), name="lip-check"),
]
