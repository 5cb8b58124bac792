import uuid

from django.db import models

from annotation.domain import names
from annotation.models.studies import Study, Subject


class Recording(models.Model):
    """One video, with its clock and sound. It is stored once, however many subjects it shows."""

    # Names a folder, so that no path rests on a user's text or changes with it.
    key = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    study = models.ForeignKey(Study, models.CASCADE, related_name="recordings")
    sha256 = models.CharField(max_length=64)
    frame_count = models.IntegerField()
    duration = models.FloatField()
    width = models.IntegerField()
    height = models.IntegerField()
    has_sound = models.BooleanField()
    # The video stays where the lab keeps it. Its path is in the recording's folder (`media.links`).
    is_linked = models.BooleanField(default=False)
    # Someone whom it showed has withdrawn. Only its clock is left, for the labels of the others.
    erased_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index("study", "sha256", name="recordings_by_digest")]


class Appearance(models.Model):
    """One subject in one recording: their face track and their words."""

    key = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    recording = models.ForeignKey(Recording, models.CASCADE, related_name="appearances")
    subject = models.ForeignKey(Subject, models.CASCADE, related_name="appearances")
    # What the recording is called for this subject, and the file that it came from.
    name = models.CharField(max_length=names.MAX_LENGTH)
    source_name = models.CharField(max_length=255, blank=True)
    face_box = models.JSONField(null=True)
    # Why there is no tracked face. Its clips can be coded all the same.
    problem = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"{self.subject.code}/{self.name}"
