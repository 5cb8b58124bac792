from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core.api import Endpoint
from annotation.dataset import index
from annotation.dataset.overview import overview
from annotation.dataset.scope import scope_for
from annotation.dataset.searching import question_in, search
from annotation.dataset.serializers import ScopeQuery, SearchQuery
from annotation.jobs.api import JobSerializer


def _by_au(meaning: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.IntegerField(), help_text=f"For each AU: {meaning}")


def _matrix(meaning: str) -> serializers.ListField:
    row = serializers.ListField(child=serializers.IntegerField())
    return serializers.ListField(child=row, help_text=f"A row for each AU: {meaning}")


class DatasetGroupSerializer(serializers.Serializer):
    name = serializers.CharField()
    clips = serializers.IntegerField()
    frames = serializers.IntegerField()
    seconds = serializers.FloatField()
    model_labelled = serializers.IntegerField(help_text="Clips")
    with_phones = serializers.IntegerField(help_text="Clips")
    events = _by_au("its events")
    present = _by_au("frames in which it is present")
    scored = _by_au("frames in which it is present or absent")
    event_seconds = serializers.ListField(child=serializers.FloatField())


class DatasetSerializer(serializers.Serializer):
    aus = serializers.ListField(child=serializers.CharField())
    total = DatasetGroupSerializer()
    subjects = DatasetGroupSerializer(many=True)
    tags = DatasetGroupSerializer(many=True)
    duration_edges = serializers.ListField(child=serializers.FloatField(), help_text="Seconds")
    durations = _matrix("its events under the first edge, from there to under the next, and so on")
    together = _matrix("frames in which both it and the column's AU are present")
    beside = _matrix("frames in which it is present and the column's AU was scored")
    phones = serializers.ListField(child=serializers.CharField())
    present_in_phone = _matrix("each phone's frames in which it is present")
    scored_in_phone = _matrix("each phone's frames in which it was scored")


class HitSerializer(serializers.Serializer):
    clip_id = serializers.IntegerField()
    subject = serializers.CharField()
    clip = serializers.CharField()
    onset = serializers.IntegerField()
    offset = serializers.IntegerField(help_text="The last frame")
    frame = serializers.IntegerField(help_text="The middle frame, which the picture shows")
    picture = serializers.CharField()
    editor = serializers.CharField()


class Dataset(Endpoint):
    serializer_class = DatasetSerializer

    @extend_schema(parameters=[ScopeQuery], responses={200: DatasetSerializer, 202: JobSerializer})
    def get(self, request: Request, study: str) -> Response:
        """Counts of the curated labels. After a large change you get a job: ask again when it is done."""
        scope = scope_for(self.user, self.study(), **self.query(ScopeQuery))
        if job := index.catch_up(self.user, scope.study):
            return Response(JobSerializer(job).data, 202)
        return self.answer(overview(scope))


class Search(Endpoint):
    serializer_class = HitSerializer

    @extend_schema(parameters=[SearchQuery], responses={200: HitSerializer(many=True), 202: JobSerializer})
    def get(self, request: Request, study: str) -> Response:
        """The stretches of frames that match. You can no longer code the clips that you get blind."""
        query = self.query(SearchQuery)
        scope = scope_for(self.user, self.study(), query.pop("subject"), query.pop("tag"))
        question = question_in(scope.study, query.pop("q"))
        if job := index.catch_up(self.user, scope.study):
            return Response(JobSerializer(job).data, 202)
        return self.page_of(search(self.user, scope, question, **query))


urlpatterns = [
    path("studies/<str:study>/dataset/", Dataset.as_view(), name="dataset"),
    path("studies/<str:study>/dataset/frames/", Search.as_view(), name="dataset-search"),
]
