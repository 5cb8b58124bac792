from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.http import FileResponse, HttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core.api import Endpoint
from annotation.domain import names
from annotation.jobs.api import JobSerializer
from models_app.evaluation import evaluating
from models_app.ml.methods.methods import METHODS
from models_app.models import Evaluation, TrainedModel
from models_app.prefill import prefill
from models_app.training import registry, training
from models_app.training.datasets import DataSelection

_MADE_FIELDS = ["id", "method", "aus", "clip_count", "frame_count", "model_labelled", "created_at"]


class MethodSerializer(serializers.Serializer):
    name = serializers.CharField()
    title = serializers.CharField()
    group = serializers.CharField()
    features = serializers.ListField(child=serializers.CharField())
    classifier = serializers.CharField()
    temporal = serializers.CharField()
    installed = serializers.BooleanField()


class TrainedModelSerializer(serializers.ModelSerializer):
    subjects: Any = serializers.StringRelatedField(many=True)
    choice = serializers.JSONField(source="selection")

    class Meta:
        model = TrainedModel
        fields = [*_MADE_FIELDS, "subjects", "choice", "source", "is_active", "retired"]


class EvaluationSerializer(serializers.ModelSerializer):
    choice = serializers.JSONField(source="selection")

    class Meta:
        model = Evaluation
        fields = [*_MADE_FIELDS, "run", "choice", "occluded", "within_subject", "mean_f1", "marks_saved"]


class ScoredEvaluationSerializer(EvaluationSerializer):
    scores = serializers.JSONField(source="scores_today")

    class Meta(EvaluationSerializer.Meta):
        fields = [*EvaluationSerializer.Meta.fields, "scores"]


def _names() -> serializers.ListField:
    return serializers.ListField(
        child=serializers.CharField(max_length=names.MAX_LENGTH), default=list, max_length=5000
    )


class DataSelectionSerializer(serializers.Serializer):
    subjects, tags, extra_subjects = _names(), _names(), _names()
    release = serializers.CharField(default="", allow_blank=True, max_length=names.MAX_LENGTH)


class PrefillSerializer(serializers.Serializer):
    method = serializers.CharField(default="", allow_blank=True, max_length=names.MAX_LENGTH)


class TrainSerializer(DataSelectionSerializer, PrefillSerializer):
    activate = serializers.BooleanField(default=False)


class EvaluateSerializer(DataSelectionSerializer):
    methods = _names()
    occluded = serializers.BooleanField(default=False)


class ModelFileSerializer(serializers.Serializer):
    file = serializers.FileField()


class Methods(Endpoint):
    serializer_class = MethodSerializer

    @extend_schema(responses=MethodSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Every method, the default first."""
        return self.page_of(list(METHODS.values()))


class Models(Endpoint):
    serializer_class = TrainedModelSerializer

    @extend_schema(responses=TrainedModelSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        return self.page_of(registry.models_of(self.user, self.study()))

    @extend_schema(request=TrainSerializer, responses={202: JobSerializer})
    def post(self, request: Request, study: str) -> Response:
        """Train a model. One of another method, or of part of the study, needs `activate` to take over."""
        found, asked = self.study(), self.body(TrainSerializer)
        method, activate = asked.pop("method"), asked.pop("activate")
        job = training.train_later(self.user, found, method, DataSelection(**asked), activate)
        return Response(JobSerializer(job).data, 202)


class LoadModel(Endpoint):
    serializer_class = TrainedModelSerializer
    parser_classes = [MultiPartParser]

    @extend_schema(request=ModelFileSerializer, responses={201: TrainedModelSerializer})
    def post(self, request: Request, study: str) -> Response:
        """Add a model that was downloaded from any installation."""
        return self.answer(
            registry.add_from_file(self.user, self.study(), self.body(ModelFileSerializer)["file"]), 201
        )


class Activate(Endpoint):
    serializer_class = TrainedModelSerializer

    @extend_schema(request=None)
    def post(self, request: Request, study: str, model_id: int) -> Response:
        """Make it the model that pre-fills, and renew the suggestions in the background."""
        trained = registry.model_for(self.user, self.study(), model_id)
        registry.activate(self.user, trained)
        return self.answer(trained)


class ModelFile(Endpoint):
    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, study: str, model_id: int) -> FileResponse:
        trained = registry.model_for(self.user, self.study(), model_id)
        file = registry.file_of(self.user, trained).open("rb")
        return FileResponse(file, as_attachment=True, filename=f"{trained}.zip")


class Evaluations(Endpoint):
    serializer_class = EvaluationSerializer

    @extend_schema(responses=EvaluationSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        return self.page_of(evaluating.evaluations_of(self.user, self.study()).defer("scores"))

    @extend_schema(request=EvaluateSerializer, responses={202: JobSerializer})
    def post(self, request: Request, study: str) -> Response:
        """Score methods, leaving one subject out at a time."""
        found, asked = self.study(), self.body(EvaluateSerializer)
        methods, occluded = asked.pop("methods"), asked.pop("occluded")
        job = evaluating.evaluate_later(self.user, found, methods, DataSelection(**asked), occluded)
        return Response(JobSerializer(job).data, 202)


class OneEvaluation(Endpoint):
    serializer_class = ScoredEvaluationSerializer

    def get(self, request: Request, study: str, evaluation_id: int) -> Response:
        return self.answer(evaluating.evaluation_for(self.user, self.study(), evaluation_id))


class Predictions(Endpoint):
    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, request: Request, study: str, evaluation_id: int) -> HttpResponse:
        """The held-out suggestions, as an interval table."""
        made = evaluating.evaluation_for(self.user, self.study(), evaluation_id)
        with TemporaryDirectory() as folder:
            evaluating.write_predictions(self.user, [made], table := Path(folder, "table.csv"))
            headers = {"Content-Disposition": f'attachment; filename="{made.method}-held-out.csv"'}
            return HttpResponse(table.read_bytes(), "text/csv", headers=headers)


class Prefill(Endpoint):
    serializer_class = JobSerializer

    @extend_schema(request=PrefillSerializer, responses={202: JobSerializer})
    def post(self, request: Request, study: str) -> Response:
        """Suggest labels for every clip without a submitted coding."""
        return self.answer(
            prefill.prefill_later(self.user, self.study(), **self.body(PrefillSerializer)), 202
        )


_MODEL, _EVALUATION = (
    "studies/<str:study>/models/<int:model_id>/",
    "studies/<str:study>/evaluations/<int:evaluation_id>/",
)
urlpatterns = [
    path("methods/", Methods.as_view(), name="methods"),
    path("studies/<str:study>/models/", Models.as_view(), name="models"),
    path("studies/<str:study>/models/load/", LoadModel.as_view(), name="load-model"),
    path(_MODEL + "activate/", Activate.as_view(), name="activate-model"),
    path(_MODEL + "file/", ModelFile.as_view(), name="model-file"),
    path("studies/<str:study>/evaluations/", Evaluations.as_view(), name="evaluations"),
    path(_EVALUATION, OneEvaluation.as_view(), name="evaluation"),
    path(_EVALUATION + "predictions/", Predictions.as_view(), name="predictions"),
    path("studies/<str:study>/prefill/", Prefill.as_view(), name="prefill"),
]
