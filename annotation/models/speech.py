from django.conf import settings
from django.db import models

from annotation.domain.speech import Speech
from annotation.domain.tiers import segments_from
from annotation.models.recordings import Appearance
from annotation.models.studies import Study


class Source(models.TextChoices):
    NONE = "none", "none yet"
    FILE = "file", "from a file"
    ALIGNED = "aligned", "aligned"
    GUESSED = "guessed", "a guess"
    SYNTHETIC = "synthetic", "synthetic"
    HAND = "hand", "marked by hand"


class StoredSpeech(models.Model):
    """An appearance's words and phones. They are always read whole, so each tier is one list of segments."""

    appearance = models.OneToOneField(Appearance, models.CASCADE, primary_key=True, related_name="speech")
    transcript = models.TextField(blank=True)
    words = models.JSONField(default=list)
    phones = models.JSONField(default=list)
    source = models.CharField(max_length=10, choices=Source, default=Source.NONE)
    revision = models.IntegerField(default=0)
    edited = models.BooleanField(default=False)
    mapping_problem = models.TextField(blank=True)
    misfit = models.TextField(blank=True)

    # When aligning was last called for. While it is None, the aligner leaves the words and phones alone.
    wanted_at = models.DateTimeField(null=True)
    aligned_text = models.TextField(blank=True)
    unknown_words = models.JSONField(default=dict)

    # The files that were read last, so that the same ones change nothing.
    file_digest = models.CharField(max_length=64, blank=True)
    transcript_digest = models.CharField(max_length=64, blank=True)
    # What a file leaves open, the speech that each answer would give, and the answer once there is one.
    question = models.TextField(blank=True)
    readings = models.JSONField(default=dict)
    answer = models.TextField(blank=True)

    @property
    def speech(self) -> Speech:
        return Speech(segments_from(self.words), segments_from(self.phones))

    @property
    def is_replaceable(self) -> bool:
        """Whether aligning would only redo its own work."""
        return not self.edited and self.source in (Source.NONE, Source.ALIGNED, Source.GUESSED)

    @property
    def is_asking(self) -> bool:
        return bool(self.question and not self.answer)

    @property
    def choices(self) -> str:
        return ", ".join(answer[:40] for answer in list(self.readings)[:10])


class SpeechEdit(models.Model):
    """One entry in the history of an appearance's speech."""

    appearance = models.ForeignKey(Appearance, models.CASCADE, related_name="speech_edits")
    revision = models.IntegerField()
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    summary = models.CharField(max_length=200)
    change = models.JSONField()
    # How things stood afterwards, for going back to this version.
    source = models.CharField(max_length=10, choices=Source)
    flags = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint("appearance", "revision", name="one_speech_edit_a_version")]


class Pronunciation(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="pronunciations")
    word = models.CharField(max_length=100)
    phones = models.CharField(max_length=200)

    class Meta:
        ordering = ["word"]
        constraints = [models.UniqueConstraint("study", "word", name="one_pronunciation_a_word")]
