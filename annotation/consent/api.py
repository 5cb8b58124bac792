from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.consent import bin, subject_data, withdrawal
from annotation.consent.traces import Thing, Traces
from annotation.core import permissions
from annotation.core.api import Endpoint
from annotation.jobs.api import JobSerializer
from annotation.models import Job


class SubjectDataSerializer(serializers.Serializer):
    what = serializers.CharField()
    count = serializers.IntegerField()
    names = serializers.ListField(child=serializers.CharField())
    size = serializers.IntegerField(help_text="Bytes")


class ErasureSerializer(JobSerializer):
    linked_videos = serializers.SerializerMethodField(help_text="The files that you must delete yourself")

    class Meta(JobSerializer.Meta):
        fields = [*JobSerializer.Meta.fields, "linked_videos"]

    def get_linked_videos(self, job: Job) -> list[str]:
        return self.context["linked_videos"]


def _erasing(job: Job, linked_videos: list[str]) -> Response:
    return Response(ErasureSerializer(job, context={"linked_videos": linked_videos}).data, 202)


class BinKindSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(list(bin.KINDS))


class BinChoiceSerializer(BinKindSerializer):
    id = serializers.IntegerField(min_value=0)


class BinnedSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField(source="*")
    study = serializers.CharField(required=False)
    binned_at = serializers.DateTimeField()


class Withdrawal(Endpoint):
    pagination_class = None

    @extend_schema(responses=SubjectDataSerializer(many=True))
    def get(self, request: Request, study: str, subject: str) -> Response:
        """Everything that holds the subject."""
        held = subject_data.subject_data_of(
            Traces(permissions.subject_in(self.study(permissions.LEADS), subject), withdrawing=True)
        )
        return Response(SubjectDataSerializer(held, many=True).data)

    @extend_schema(request=None, responses={202: ErasureSerializer, 204: None})
    def post(self, request: Request, study: str, subject: str) -> Response:
        """Withdraw the subject. 202 if the study's policy is to erase, 204 if it is to retain."""
        found = permissions.subject_in(self.study(), subject)
        linked_videos = Traces(found, withdrawing=True).linked_videos
        job = withdrawal.withdraw(self.user, found)
        return _erasing(job, linked_videos) if job else Response(status=204)


class Bin(Endpoint):
    serializer_class = BinnedSerializer

    @extend_schema(parameters=[BinKindSerializer], responses=BinnedSerializer(many=True))
    def get(self, request: Request) -> Response:
        """What has been deleted from the studies that you lead."""
        return self.page_of(bin.binned(self.user, self.query(BinKindSerializer)["kind"]))


class BinAction(Endpoint):
    def thing(self) -> Thing:
        chosen = self.body(BinChoiceSerializer)
        return bin.binned_thing(self.user, chosen["kind"], chosen["id"])


class PutBack(BinAction):
    @extend_schema(request=BinChoiceSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        bin.put_back(self.user, self.thing())
        return Response(status=204)


class Erase(BinAction):
    @extend_schema(request=BinChoiceSerializer, responses={202: ErasureSerializer})
    def post(self, request: Request) -> Response:
        """Erase it for good, with the releases that hold it, and with a subject's models."""
        thing = self.thing()
        linked_videos = bin.traces_of(thing).linked_videos
        return _erasing(bin.erase_later(self.user, thing), linked_videos)


urlpatterns = [
    path("studies/<str:study>/subjects/<str:subject>/withdrawal/", Withdrawal.as_view(), name="withdrawal"),
    path("bin/", Bin.as_view(), name="bin"),
    path("bin/put-back/", PutBack.as_view(), name="put-back"),
    path("bin/erase/", Erase.as_view(), name="erase"),
]
