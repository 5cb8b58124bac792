from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.assignment import assignment, progress
from annotation.coding import managing
from annotation.core import permissions
from annotation.core.api import Endpoint
from annotation.domain.errors import NotFound
from annotation.models import Coding, Edit
from annotation.models.lab import DEFAULT_SHARE


class PlanSerializer(serializers.Serializer):
    coders = serializers.ListField(child=serializers.CharField(), max_length=1000)
    check_share = serializers.FloatField(default=DEFAULT_SHARE, help_text="From 0 to 1. Coded twice, blind")
    unassisted_share = serializers.FloatField(
        default=DEFAULT_SHARE, help_text="From 0 to 1. Of the other clips, coded without suggestions"
    )
    afresh = serializers.BooleanField(
        default=False, write_only=True, help_text="Take back unstarted work first"
    )


class QueuedSerializer(serializers.ModelSerializer):
    subject = serializers.CharField(source="clip.subject.shown_code")
    name = serializers.CharField(source="clip.shown_name")

    class Meta:
        model = Coding
        fields = ["id", "clip", "subject", "name", "status"]


class WorkSerializer(QueuedSerializer):
    class Meta(QueuedSerializer.Meta):
        fields = [*QueuedSerializer.Meta.fields, "coder", "kind", "blind", "active_seconds"]


class WorkFilterSerializer(serializers.Serializer):
    q = serializers.CharField(default="", help_text="Words in the clip's name, subject or transcript")
    coder = serializers.CharField(default="")
    status = serializers.ChoiceField(Coding.Status.choices, default="")


class CoderNameSerializer(serializers.Serializer):
    coder = serializers.CharField()


class ReasonSerializer(serializers.ModelSerializer):
    class Meta:
        model = Edit
        fields = ["reason"]


class CoderProgressSerializer(CoderNameSerializer):
    submitted = serializers.IntegerField()
    in_progress = serializers.IntegerField()
    not_started = serializers.IntegerField()
    active_seconds = serializers.FloatField()
    video_seconds_left = serializers.FloatField()
    work_seconds_left = serializers.FloatField(allow_null=True, help_text="At their pace so far")


class ProgressSerializer(serializers.Serializer):
    clips = serializers.IntegerField()
    submitted = serializers.IntegerField()
    unassigned = serializers.IntegerField()
    checks = serializers.IntegerField()
    checks_submitted = serializers.IntegerField()
    checks_unassigned = serializers.IntegerField()
    unassisted = serializers.IntegerField()
    coders = CoderProgressSerializer(many=True)


class AssignmentPlan(Endpoint):
    serializer_class = PlanSerializer

    def get(self, request: Request, study: str) -> Response:
        plan = assignment.plan_of(self.study(permissions.LEADS))
        if plan is None:
            raise NotFound("This study's clips have not been assigned.")
        return self.answer({**vars(plan), "coders": plan.coders.order_by("username")})

    def put(self, request: Request, study: str) -> Response:
        """Assign every clip that nobody has, now and as more arrive, with a random sample coded twice."""
        assignment.share_out(self.user, self.study(), **self.body(PlanSerializer))
        return self.get(request, study)


class Queue(Endpoint):
    serializer_class = QueuedSerializer

    @extend_schema(responses=QueuedSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """Your codings that are still to submit."""
        return self.page_of(assignment.queue(self.user, self.study()))


class Progress(Endpoint):
    serializer_class = ProgressSerializer

    def get(self, request: Request, study: str) -> Response:
        return self.answer(progress.study_progress(self.user, self.study()))


class Work(Endpoint):
    serializer_class = WorkSerializer

    @extend_schema(parameters=[WorkFilterSerializer], responses=WorkSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """Who has which clip."""
        found = progress.find_work(self.user, self.study(), **self.query(WorkFilterSerializer))
        codings = progress.described(self.paginate_queryset(found.values_list("pk", flat=True)) or [])
        return self.get_paginated_response(WorkSerializer(codings, many=True).data)


class Assignment(Endpoint):
    serializer_class = WorkSerializer

    @extend_schema(request=CoderNameSerializer)
    def put(self, request: Request, coding_id: int) -> Response:
        """Give the coding, with any work in it, to another coder. A submitted one is reopened for them."""
        coding = assignment.coding_to_manage(self.user, coding_id)
        return self.answer(assignment.reassign(self.user, coding, **self.body(CoderNameSerializer)))

    def delete(self, request: Request, coding_id: int) -> Response:
        """Drop a coding that has not been started."""
        managing.release(self.user, assignment.coding_to_manage(self.user, coding_id))
        return Response(status=204)


class TakeOver(Endpoint):
    serializer_class = WorkSerializer

    @extend_schema(request=None)
    def post(self, request: Request, coding_id: int) -> Response:
        """Make the coding yours. Its last submission stands until you submit it."""
        coding = assignment.coding_to_manage(self.user, coding_id)
        managing.take_over(self.user, coding)
        return self.answer(coding)


class Discarded(Endpoint):
    serializer_class = WorkSerializer

    @extend_schema(request=ReasonSerializer, responses={204: None})
    def put(self, request: Request, coding_id: int) -> Response:
        """Take the coding out of the dataset and the reports. Its labels and history are kept."""
        study = assignment.coding_to_manage(self.user, coding_id).clip.study
        managing.discard(self.user, study, Coding.objects.filter(pk=coding_id), **self.body(ReasonSerializer))
        return Response(status=204)

    def delete(self, request: Request, coding_id: int) -> Response:
        """Bring a discarded coding back as it was."""
        managing.reinstate(self.user, assignment.coding_to_manage(self.user, coding_id))
        return Response(status=204)


urlpatterns = [
    path("studies/<str:study>/plan/", AssignmentPlan.as_view(), name="plan"),
    path("studies/<str:study>/queue/", Queue.as_view(), name="queue"),
    path("studies/<str:study>/progress/", Progress.as_view(), name="progress"),
    path("studies/<str:study>/work/", Work.as_view(), name="work"),
    path("codings/<int:coding_id>/assignment/", Assignment.as_view(), name="assignment"),
    path("codings/<int:coding_id>/take-over/", TakeOver.as_view(), name="take-over"),
    path("codings/<int:coding_id>/discarded/", Discarded.as_view(), name="discarded"),
]
