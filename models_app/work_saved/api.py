from dataclasses import asdict, replace

from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.assignment import assignment
from annotation.core import permissions
from annotation.core.api import Endpoint
from annotation.jobs.api import JobSerializer
from models_app.models import LearningCurve
from models_app.work_saved import curve, measuring, report


class CurveSerializer(serializers.ModelSerializer):
    class Meta:
        model = LearningCurve
        fields = ["points", "clip_count", "by_subject", "model_labelled", "drawn_at"]


class UnseenSerializer(serializers.Serializer):
    coding = serializers.IntegerField(source="coding_id")
    coder = serializers.CharField()
    subject = serializers.CharField(source="coding.clip.subject.code")
    name = serializers.CharField(source="coding.clip.name")
    seen_share = serializers.FloatField(help_text="Of its frames, those that were on screen")
    active_seconds = serializers.FloatField()


class ShareSerializer(serializers.Serializer):
    share = serializers.FloatField(min_value=0, max_value=1)


def _as_published(fields: list[tuple[str, object]]) -> dict[str, object]:
    """The API calls the random sample `drawn`."""
    return {"drawn" if name == "sampled" else name: value for name, value in fields}


class WorkSaved(Endpoint):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, study: str) -> Response:
        """Assisted against unassisted work. While `measuring` names a job, some codings are missing."""
        found = self.study(permissions.READERS)
        job = measuring.catch_up(self.user, found)
        saved = report.work_saved(self.user, found)
        extra = {"curve": saved.curve and CurveSerializer(saved.curve).data, "measuring": job and job.pk}
        figures = asdict(replace(saved, curve=None, unseen=[]), dict_factory=_as_published)
        return Response(figures | extra | {"unseen": len(saved.unseen)})


class Unseen(Endpoint):
    serializer_class = UnseenSerializer

    @extend_schema(responses=UnseenSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """Codings that were submitted without their frames having been seen."""
        found = self.study(permissions.READERS)
        measuring.catch_up(self.user, found)
        return self.page_of(report.unseen_codings(self.user, found))


class UnassistedShare(Endpoint):
    serializer_class = ShareSerializer

    def put(self, request: Request, study: str) -> Response:
        """Sample this share of clips, now and as more arrive, to be coded without suggestions."""
        plan = assignment.set_unassisted_share(self.user, self.study(), **self.body(ShareSerializer))
        return self.answer({"share": plan.unassisted_share})


class ComputeCurve(Endpoint):
    serializer_class = JobSerializer

    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, study: str) -> Response:
        """Compute the learning curve again, from the labels as they are now."""
        return self.answer(curve.compute_later(self.user, self.study()), status=202)


urlpatterns = [
    path("studies/<str:study>/proof/", WorkSaved.as_view(), name="work-saved"),
    path("studies/<str:study>/proof/unseen/", Unseen.as_view(), name="unseen"),
    path("studies/<str:study>/proof/share/", UnassistedShare.as_view(), name="unassisted-share"),
    path("studies/<str:study>/proof/curve/", ComputeCurve.as_view(), name="learning-curve"),
]
