from typing import Any

import numpy as np
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core import permissions
from annotation.core.api import Endpoint
from annotation.domain.errors import NotFound
from annotation.jobs.api import JobSerializer
from models_app.evaluation import cards, comparing, evaluating, tracing
from models_app.evaluation.serializers import ComparisonQuery
from models_app.training import registry
from models_app.training.api import EvaluationSerializer, ScoredEvaluationSerializer, TrainedModelSerializer


def _figure(**options: Any) -> serializers.FloatField:
    return serializers.FloatField(allow_null=True, **options)


class NetworkLinkSerializer(serializers.Serializer):
    # `source` is also an attribute of every field, but declared fields are kept apart from those.
    source = serializers.CharField()  # type: ignore[assignment]
    target = serializers.CharField()
    across_time = serializers.BooleanField()
    expert = serializers.BooleanField()


class NetworkSerializer(serializers.Serializer):
    nodes = serializers.DictField(child=serializers.CharField(), help_text="au, phoneme or measurement")
    links = NetworkLinkSerializer(many=True)


class CardSerializer(serializers.Serializer):
    model = TrainedModelSerializer()
    evaluation = ScoredEvaluationSerializer(allow_null=True)
    same_labels = serializers.BooleanField(help_text="Whether the evaluation rests on the model's own labels")
    network = NetworkSerializer(allow_null=True)
    left_to_coder = serializers.ListField(child=serializers.CharField())


class PairedTestSerializer(serializers.Serializer):
    subjects = serializers.IntegerField()
    better = serializers.IntegerField()
    worse = serializers.IntegerField()
    difference = serializers.FloatField(help_text="In a subject's mean F1, on average")
    low, high, p = _figure(), _figure(), _figure()


class ComparedSerializer(serializers.Serializer):
    evaluation = EvaluationSerializer()
    test = PairedTestSerializer(allow_null=True)
    adjusted_p = _figure(help_text="By Holm's method, over this comparison")


class BetweenCodersSerializer(serializers.Serializer):
    clips = serializers.IntegerField()
    model_labelled = serializers.BooleanField()
    mean_f1 = _figure()
    aus = serializers.DictField(child=_figure())


class MethodComparisonSerializer(serializers.Serializer):
    entries = ComparedSerializer(many=True)
    reference = serializers.IntegerField(source="reference.evaluation.pk")
    same_labels = serializers.BooleanField()
    coders = BetweenCodersSerializer(allow_null=True)


class TraceSerializer(serializers.Serializer):
    held_out = serializers.BooleanField()
    probabilities = serializers.DictField(
        child=serializers.ListField(child=_figure()), help_text="By AU and frame; null without evidence"
    )
    labels = serializers.DictField(
        child=serializers.ListField(child=serializers.IntegerField()),
        allow_null=True,
        help_text="The curated labels by AU and frame: 1 present, 0 absent, -1 not coded, -2 unscorable",
    )


def _traced(trace: tracing.Trace | None, missing: str) -> Response:
    """Not through the serializer, which would take seconds over a long clip's numbers."""
    if trace is None:
        raise NotFound(missing)
    rounded = trace.probabilities.T.astype(float).round(4)
    columns = np.where(np.isnan(rounded), None, rounded).tolist()  # type: ignore[call-overload]
    labels = trace.labels and {au: trace.labels.frames(au).tolist() for au in trace.aus}
    probabilities = dict(zip(trace.aus, columns, strict=True))
    return Response({"held_out": trace.held_out, "probabilities": probabilities, "labels": labels})


class Card(Endpoint):
    serializer_class = CardSerializer

    def get(self, request: Request, study: str, model_id: int) -> Response:
        """A model with its network, and its method's scores on held-out subjects."""
        trained = registry.model_for(self.user, self.study(), model_id)
        made = cards.evaluation_of(self.user, trained)
        return self.answer(
            {
                "model": trained,
                "evaluation": made,
                "same_labels": bool(made and cards.rest_on_the_same_labels(trained, made)),
                "network": cards.graph_of(trained),
                "left_to_coder": cards.left_to_coder(trained),
            }
        )


class ModelTrace(Endpoint):
    serializer_class = TraceSerializer

    def get(self, request: Request, study: str, model_id: int, clip_id: int) -> Response:
        """The model's probabilities through a clip, once it has been run on it."""
        trained = registry.model_for(self.user, self.study(), model_id)
        trace = tracing.model_trace(self.user, trained, permissions.clip_for(self.user, clip_id))
        return _traced(trace, "The model has not been run on this clip. POST to this address first.")

    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, study: str, model_id: int, clip_id: int) -> Response:
        """Run the model on a clip. Its suggestions do not change."""
        trained = registry.model_for(self.user, self.study(), model_id)
        job = tracing.run_later(self.user, trained, permissions.clip_for(self.user, clip_id))
        return Response(JobSerializer(job).data, 202)


class HeldOutTrace(Endpoint):
    serializer_class = TraceSerializer

    def get(self, request: Request, study: str, evaluation_id: int, clip_id: int) -> Response:
        """The probabilities that a clip got while it was held out."""
        made = evaluating.evaluation_for(self.user, self.study(), evaluation_id)
        trace = tracing.held_out_trace(self.user, made, permissions.clip_for(self.user, clip_id))
        return _traced(trace, "The evaluation did not test on this clip.")


class MethodComparison(Endpoint):
    serializer_class = MethodComparisonSerializer

    @extend_schema(parameters=[ComparisonQuery])
    def get(self, request: Request, study: str) -> Response:
        """Evaluations side by side, each with a paired t-test over subjects against the reference."""
        found, asked = self.study(), self.query(ComparisonQuery)
        return self.answer(comparing.compare(self.user, found, asked["evaluation"], asked["reference"]))


_STUDY = "studies/<str:study>/"
urlpatterns = [
    path(_STUDY + "models/<int:model_id>/card/", Card.as_view(), name="model-card"),
    path(_STUDY + "models/<int:model_id>/clips/<int:clip_id>/", ModelTrace.as_view(), name="model-trace"),
    path(
        _STUDY + "evaluations/<int:evaluation_id>/clips/<int:clip_id>/",
        HeldOutTrace.as_view(),
        name="held-out-trace",
    ),
    path(_STUDY + "comparison/", MethodComparison.as_view(), name="method-comparison"),
]
