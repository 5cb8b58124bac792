from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core.api import Endpoint
from annotation.demo import demo
from annotation.jobs.api import JobSerializer
from annotation.models.studies import StudyKind


class SampleJobSerializer(JobSerializer):
    study = serializers.CharField()

    class Meta(JobSerializer.Meta):
        fields = [*JobSerializer.Meta.fields, "study"]


class DemoSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(list(demo.SAMPLES), default=StudyKind.SPEECH.value)


class Demo(Endpoint):
    serializer_class = SampleJobSerializer

    @extend_schema(request=DemoSerializer, responses={202: SampleJobSerializer})
    def post(self, request: Request) -> Response:
        """Make a small synthetic study to try things in."""
        return self.answer(demo.start(self.user, **self.body(DemoSerializer)), 202)


urlpatterns = [path("demo/", Demo.as_view(), name="demo")]
