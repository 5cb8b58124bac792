import uuid

from django.conf import settings
from django.db import models
from django.urls import reverse

from annotation.domain import names
from annotation.domain.excerpts import Excerpt
from annotation.domain.speech import MAX_TRANSCRIPT_LENGTH
from annotation.media.folder import ClipFolder
from annotation.models import aliases
from annotation.models.binned import NOT_BINNED, Binnable
from annotation.models.recordings import Appearance, Recording
from annotation.models.studies import Study, Subject


class Tag(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="tags")
    name = models.CharField(max_length=names.MAX_LENGTH)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint("study", "name", name="one_tag_a_name")]

    def __str__(self) -> str:
        return self.name


class Clip(Binnable):
    """A range of frames of an appearance: the unit that is assigned, coded, compared and counted."""

    appearance = models.ForeignKey(Appearance, models.CASCADE, related_name="clips")
    # The appearance's, repeated here because nearly every query and every file needs them.
    recording = models.ForeignKey(Recording, models.CASCADE, related_name="clips")
    study = models.ForeignKey(Study, models.CASCADE, related_name="clips")
    subject = models.ForeignKey(Subject, models.CASCADE, related_name="clips")

    name = models.CharField(max_length=names.MAX_LENGTH)
    key = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    # What is said in these frames. `speech.store` keeps it in step with the appearance's words.
    transcript = models.TextField(blank=True, max_length=MAX_TRANSCRIPT_LENGTH)
    tags = models.ManyToManyField(Tag, related_name="clips", blank=True)
    # Text by name, such as a trial's condition. It would unblind coders, so it is never shown to them.
    attributes = models.JSONField(default=dict, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    # An excerpt counts frames from `first_frame` of the recording, and seconds from `start`.
    is_excerpt = models.BooleanField(default=False)
    first_frame = models.IntegerField(default=0)
    frame_count = models.IntegerField(default=0)
    start = models.FloatField(default=0)
    duration = models.FloatField(default=0)

    # What its log calls a trial, so that a renamed one is known again.
    logged_as = models.CharField(max_length=names.MAX_LENGTH, blank=True)
    # The seconds that a lead has added to a log's times for this recording, so that the log can come again.
    log_offset = models.FloatField(default=0)
    # Trials stand in its place. It has a `binned_at`, so whatever leaves the bin out leaves it out too.
    is_divided = models.BooleanField(default=False, editable=False)

    # Sampled for a blind second coding, or to be coded without suggestions. Coders are told neither.
    is_check = models.BooleanField(default=False)
    unassisted = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint("subject", "name", condition=NOT_BINNED, name="one_clip_a_name")
        ]

    def __str__(self) -> str:
        return f"{self.subject}/{self.shown_name}"

    def get_absolute_url(self) -> str:
        return reverse("editor", args=[self.study.name, self.subject.shown_code, self.shown_name])

    @property
    def alias(self) -> str:
        return aliases.of_clip(self.key)

    @property
    def shown_name(self) -> str:
        return self.alias if aliases.are_shown(self.study_id) else self.name

    @classmethod
    def with_divided(cls) -> "models.QuerySet[Clip]":
        """`objects`, and the recordings that have trials: for their video and names, never for counting."""
        divided = models.Q(is_divided=True, subject__binned_at=None, study__binned_at=None)
        return cls.everything.filter(NOT_BINNED | divided)

    @property
    def last_frame(self) -> int:
        """In the recording, as `first_frame` is."""
        return self.first_frame + self.frame_count - 1

    @property
    def excerpt(self) -> Excerpt | None:
        return (
            Excerpt(self.first_frame, self.frame_count, self.start, self.duration)
            if self.is_excerpt
            else None
        )

    @property
    def source_name(self) -> str:
        if not self.is_excerpt:
            return self.appearance.source_name
        return f"{self.appearance.name}, frames {self.first_frame}-{self.last_frame}"

    @property
    def folder(self) -> ClipFolder:
        return folder_of(self.recording_id, self.appearance_id, self.excerpt)


def folder_of(recording: uuid.UUID, appearance: uuid.UUID, excerpt: Excerpt | None = None) -> ClipFolder:
    root, cache = (settings.HOME / name / recording.hex for name in ("clips", "cache"))
    return ClipFolder(root, cache, "" if appearance == recording else appearance.hex, excerpt)
