from collections.abc import Callable, Sequence
from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.coding.serializers import ChangeSerializer, RevisionSerializer
from annotation.core import permissions
from annotation.core.api import Endpoint
from annotation.domain.errors import NotFound
from annotation.formats.text import naming
from annotation.media.folder import ClipFolder
from annotation.media.stored import read_clock
from annotation.models import Clip, Study
from annotation.recordings.api.media_files import Stills
from annotation.trials import context, files, late_edits, moving, sources, wholes
from annotation.trials.placing import RecordingFinder
from annotation.trials.planning import ACTIONS, MAX_TRIALS, Trial, attributes_after, make_plan
from annotation.trials.storing import add_trials, remove_trials

_TIME_LIMITS: dict[str, Any] = {"min_value": -1e6, "max_value": 1e6}


class TrialSerializer(serializers.ModelSerializer):
    subject = serializers.CharField()
    recording = serializers.CharField(source="appearance.name")
    last_frame = serializers.IntegerField()
    attributes = serializers.DictField(child=serializers.CharField())

    class Meta:
        model = Clip
        fields = [
            "id",
            "subject",
            "recording",
            "name",
            "first_frame",
            "last_frame",
            "start",
            "duration",
            "attributes",
        ]


class TrialOptionsSerializer(serializers.Serializer):
    preview = serializers.BooleanField(default=False, help_text="Say what would change, and store nothing")
    overwrite = serializers.BooleanField(default=False, help_text="Also move or rename trials that are coded")


class TimedTrialSerializer(serializers.Serializer):
    subject = serializers.CharField()
    recording = serializers.CharField(default="", help_text="Needed where the subject has several")
    trial = serializers.CharField()
    start_s = serializers.FloatField(**_TIME_LIMITS)
    end_s = serializers.FloatField(**_TIME_LIMITS)
    attributes = serializers.DictField(child=serializers.CharField(allow_blank=True), default=dict)


class TimedTrialsSerializer(TrialOptionsSerializer):
    trials = TimedTrialSerializer(many=True, max_length=MAX_TRIALS)  # type: ignore[call-arg]


class OfRecordingSerializer(TrialOptionsSerializer):
    subject = serializers.CharField(default="")
    recording = serializers.CharField(default="")


class TrialFileSerializer(OfRecordingSerializer):
    file = serializers.FileField(help_text="A log, a TextGrid or an ELAN file")
    tier = serializers.CharField(default="")
    window = serializers.CharField(default="", help_text="In seconds from the marker, such as “-2 to 10”")
    readings = serializers.DictField(
        child=serializers.CharField(), default=dict, help_text="Sent as `readings.column:When=start_ms`"
    )
    skip_bad_rows = serializers.BooleanField(default=False)


class SampleSerializer(OfRecordingSerializer):
    length = serializers.FloatField(**sources.SECONDS_LIMITS)
    every = serializers.FloatField(**sources.SECONDS_LIMITS)
    skip = serializers.FloatField(default=0, **sources.SKIP_LIMITS)


class PlannedTrialSerializer(serializers.Serializer):
    subject = serializers.CharField()
    recording = serializers.CharField()
    recording_id = serializers.IntegerField(
        help_text="The clip id by which the recording's frames are fetched"
    )
    name = serializers.CharField()
    first_frame = serializers.IntegerField()
    last_frame = serializers.IntegerField()
    attributes = serializers.DictField(child=serializers.CharField())
    action = serializers.ChoiceField(ACTIONS)


class TrialPlanSerializer(serializers.Serializer):
    trials = PlannedTrialSerializer(many=True)
    clashes = serializers.ListField(child=serializers.CharField())
    notes = serializers.ListField(child=serializers.CharField())


class MoveSerializer(serializers.Serializer):
    subject = serializers.CharField(help_text="A new code makes a new subject")


class MakesTrials(Endpoint):
    serializer_class: type[serializers.BaseSerializer] = TrialPlanSerializer

    def carry_out(
        self, study: Study, trials: list[Trial], body: dict[str, Any], notes: Sequence[str] = ()
    ) -> Response:
        if body["preview"]:
            plan = make_plan(self.user, study, trials)
        else:
            plan, _ = add_trials(self.user, study, trials, body["overwrite"])
        listed = [
            {
                "subject": trial.source.subject.code,
                "recording": trial.source.name,
                "recording_id": trial.source.pk,
            }
            | {"name": name, "first_frame": trial.first, "last_frame": trial.last}
            | {"attributes": attributes_after(old, trial), "action": action}
            for trial, action, name, old, _ in plan.steps
        ]
        return Response({"trials": listed, "clashes": plan.clashes, "notes": [*notes, *plan.notes]})


def _named_in(study: Study, body: dict[str, Any]) -> Clip | None:
    names = body["subject"], body["recording"]
    return RecordingFinder(wholes.recordings_of(study)).find(*names) if any(names) else None


class Trials(MakesTrials):
    serializer_class = TrialSerializer

    @extend_schema(responses=TrialSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """With their attributes, so not for coders."""
        trials = (
            self.study(permissions.READERS)
            .clips.filter(is_excerpt=True)
            .select_related("subject", "appearance")
        )
        return self.page_of(trials.order_by("subject__code", "appearance__name", "first_frame", "pk"))

    @extend_schema(request=TimedTrialsSerializer, responses=TrialPlanSerializer)
    def post(self, request: Request, study: str) -> Response:
        """Add trials, or change those of the same names, as a log does."""
        found, body = self.study(permissions.LEADS), self.body(TimedTrialsSerializer)
        finder, trials = RecordingFinder(wholes.recordings_of(found)), []
        for sent in body["trials"]:
            with naming(f"Trial {sent['trial'][:40]}"):
                whole = finder.find(sent["subject"], sent["recording"])
                span = sources.frames_of(whole, read_clock(whole.folder), sent["start_s"], sent["end_s"])
                trials.append(Trial(whole, sent["trial"], *span, sent["attributes"]))
        return self.carry_out(found, trials, body)


class TrialFile(MakesTrials):
    parser_classes = [MultiPartParser]

    @extend_schema(request=TrialFileSerializer)
    def post(self, request: Request, study: str) -> Response:
        """Take trials from a log, or from a tier."""
        found, body = self.study(permissions.LEADS), self.body(TrialFileSerializer)
        readings = {f"setting:{name}": body[name] for name in ("tier", "window")} | body["readings"]
        reading = files.read_upload(found, body["file"], readings, _named_in(found, body))
        reading.account.require_settled(body["skip_bad_rows"])
        left_out = [f"Left out: {row}" for row in reading.account.bad_rows]
        return self.carry_out(found, reading.trials, body, [*reading.notes, *left_out])


class Sample(MakesTrials):
    @extend_schema(request=SampleSerializer)
    def post(self, request: Request, study: str) -> Response:
        """Take `length` seconds of every `every`, from one recording or from all that have no trials."""
        found, body = self.study(permissions.LEADS), self.body(SampleSerializer)
        recordings = wholes.chosen(found, _named_in(found, body))
        return self.carry_out(
            found, sources.sampled(recordings, body["length"], body["every"], body["skip"]), body
        )


class OfRecording(Endpoint):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, clip_id: int) -> Response:
        """Remove all trials of this clip's recording. Those that are coded go into the bin."""
        remove_trials(self.user, wholes.clip_for(self.user, clip_id))
        return Response(status=204)


class Move(Endpoint):
    serializer_class = MoveSerializer

    def post(self, request: Request, clip_id: int) -> Response:
        """Give the clip's recording to another subject, with all its trials and labels."""
        clip = wholes.clip_for(self.user, clip_id)
        subject = moving.move_to_subject(self.user, clip, self.body(MoveSerializer)["subject"])
        return Response({"subject": subject.code})


class LateEdits(Endpoint):
    serializer_class = RevisionSerializer

    @extend_schema(request=ChangeSerializer)
    def post(self, request: Request, coding_id: int) -> Response:
        """An edit to your coding of a recording that has since been cut into trials. They get it too."""
        return self.answer(late_edits.save(self.user, coding_id, **self.body(ChangeSerializer)))


class LeadIn(Stills):
    """The frames before a trial, counted from the first of them."""

    def folder(self, has: Callable[[ClipFolder], bool] | None = None, missing: str = "") -> ClipFolder:
        super().folder(has, missing)
        if folder := context.lead_in(self.clip):
            return folder
        raise NotFound("Nothing was recorded before this clip.")


urlpatterns = [
    path("studies/<str:study>/trials/", Trials.as_view(), name="trials"),
    path("studies/<str:study>/trials/file/", TrialFile.as_view(), name="trial-file"),
    path("studies/<str:study>/trials/sample/", Sample.as_view(), name="sample-trials"),
    path("clips/<int:clip_id>/trials/", OfRecording.as_view(), name="recording-trials"),
    path("codings/<int:coding_id>/late-edits/", LateEdits.as_view(), name="late-edits"),
    path("clips/<int:clip_id>/move/", Move.as_view(), name="move-clip"),
    path("clips/<int:clip_id>/lead-in/stills/", LeadIn.as_view(), name="lead-in"),
]
