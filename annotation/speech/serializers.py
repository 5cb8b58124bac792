"""What the endpoints for words, phones, the dictionary and cutting take and give."""

import math
from typing import Any

from rest_framework import serializers

from annotation.domain.speech import MAX_TRANSCRIPT_LENGTH, Segment, Speech
from annotation.domain.tiers import TIERS
from annotation.models import Clip
from annotation.models.speech import Pronunciation, Source, SpeechEdit
from annotation.speech import cutting, overview


class SecondsField(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        if not math.isfinite(seconds := super().to_internal_value(data)):
            self.fail("invalid")
        return seconds


class SegmentSerializer(serializers.Serializer):
    label = serializers.CharField(max_length=1000)  # type: ignore[assignment]
    start = SecondsField()
    end = SecondsField()


class TiersSerializer(serializers.Serializer):
    words = SegmentSerializer(many=True, required=False, max_length=10_000)  # type: ignore[call-arg]
    phones = SegmentSerializer(many=True, required=False, max_length=10_000)  # type: ignore[call-arg]


def speech_in(tiers: dict[str, Any]) -> Speech:
    return Speech(*(tuple(Segment(**segment) for segment in tiers.get(tier, ())) for tier in TIERS))


class SpeechStandingSerializer(serializers.Serializer):
    revision = serializers.IntegerField()
    state = serializers.ChoiceField(overview.STATES)
    note = serializers.CharField(help_text="What is flagged or asked, if anything")


class SpeechSerializer(TiersSerializer, SpeechStandingSerializer):
    source = serializers.ChoiceField(Source.choices)  # type: ignore[assignment]
    edited = serializers.BooleanField()
    replaceable = serializers.BooleanField(help_text="Whether it can be aligned again without `overwrite`")
    transcript = serializers.CharField(help_text="The clip's transcript, or else the recogniser's guess")
    unknown_words = serializers.DictField(child=serializers.CharField())
    answers = serializers.ListField(
        child=serializers.CharField(), help_text="Speakers or rates to choose from"
    )


class SpeechChangeSerializer(serializers.Serializer):
    revision = serializers.IntegerField(min_value=0, max_value=10**9)
    remove = TiersSerializer()
    add = TiersSerializer()


class LoggedChangeSerializer(SpeechChangeSerializer):
    at = serializers.DateTimeField()


class SpeechRevisionSerializer(serializers.Serializer):
    revision = serializers.IntegerField(min_value=1, max_value=10**9)


class SpeechEditSerializer(serializers.ModelSerializer):
    user = serializers.CharField(allow_null=True)

    class Meta:
        model = SpeechEdit
        fields = ["revision", "summary", "user", "created_at"]


class TranscriptSerializer(serializers.Serializer):
    transcript = serializers.CharField(allow_blank=True, max_length=MAX_TRANSCRIPT_LENGTH)


class OverwriteSerializer(serializers.Serializer):
    overwrite = serializers.BooleanField(default=False, help_text="Replace edits too")


class AlignClipSerializer(OverwriteSerializer):
    transcript = serializers.CharField(allow_blank=True, required=False, max_length=MAX_TRANSCRIPT_LENGTH)


class AlignStudySerializer(serializers.Serializer):
    again = serializers.BooleanField(default=False, help_text="Also redo alignments that nobody has edited")
    recognise = serializers.BooleanField(
        default=True, help_text="Guess the words of clips that have no transcript, in any kind of study"
    )


class SpeechFileSerializer(OverwriteSerializer):
    file = serializers.FileField()
    answer = serializers.CharField(required=False, help_text="The speaker, or an .mlf's sampling rate in Hz")


class SpeechNoteSerializer(serializers.Serializer):
    note = serializers.CharField()


class SpeechAnswerSerializer(serializers.Serializer):
    answer = serializers.CharField(help_text="A speaker, or a sampling rate in Hz")


class ClipAnswerSerializer(SpeechAnswerSerializer, OverwriteSerializer):
    pass


class AnsweredSerializer(serializers.Serializer):
    clips = serializers.IntegerField()


class SpeechFilterSerializer(serializers.Serializer):
    state = serializers.ChoiceField(overview.STATES, required=False)


class ClipSpeechStateSerializer(serializers.ModelSerializer):
    subject = serializers.CharField()
    state = serializers.ChoiceField(overview.STATES)
    note = serializers.CharField()

    class Meta:
        model = Clip
        fields = ["id", "subject", "name", "state", "note"]


class PronunciationSerializer(serializers.ModelSerializer):
    class Meta:
        model = Pronunciation
        fields = ["word", "phones"]


class UnknownWordSerializer(serializers.Serializer):
    word = serializers.CharField()
    guess = serializers.CharField()
    clips = serializers.IntegerField()


class CutPlanSerializer(serializers.Serializer):
    at = serializers.ChoiceField(cutting.PLACES, default="pauses")
    pause = SecondsField(**cutting.PAUSE_LIMITS, default=cutting.PAUSE)
    margin = SecondsField(**cutting.MARGIN_LIMITS, default=cutting.MARGIN)


class CutSerializer(serializers.Serializer):
    name = serializers.CharField()
    first = serializers.IntegerField()
    last = serializers.IntegerField()


class CutsSerializer(serializers.Serializer):
    cuts = CutSerializer(many=True, max_length=cutting.MAX_CUTS)  # type: ignore[call-arg]
