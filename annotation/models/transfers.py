"""Label files on their way in, and releases."""

import uuid
from pathlib import Path

from django.conf import settings
from django.db import models
from django.urls import reverse

from annotation.domain import names, packing
from annotation.domain.labels import Labels
from annotation.models.clips import Clip
from annotation.models.jobs import Job
from annotation.models.studies import Study, Subject

MAX_REASON_LENGTH = 500


class LabelUpload(models.Model):
    """Label files that wait, with their preview, to be stored or discarded."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="label_uploads")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    key = models.UUIDField(default=uuid.uuid4, editable=False)
    names = models.JSONField()
    size = models.BigIntegerField()
    choices = models.JSONField(default=dict)
    preview = models.JSONField(null=True)
    stored = models.BooleanField(default=False)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    def get_absolute_url(self) -> str:
        return reverse("import-preview", args=[self.study.name, self.pk])

    @property
    def folder(self) -> Path:
        return settings.HOME / "uploads" / f"labels-{self.key.hex}"


class Release(models.Model):
    """A named, frozen version of the curated labels, kept as one zip file."""

    class State(models.TextChoices):
        BUILDING = "building"
        READY = "ready"
        RETIRED = "retired"

    study = models.ForeignKey(Study, models.CASCADE, related_name="releases")
    name = models.CharField(max_length=names.MAX_LENGTH)
    key = models.UUIDField(default=uuid.uuid4, editable=False)
    notes = models.TextField(blank=True, max_length=5000)
    with_clips = models.BooleanField(default=False)
    with_faces = models.BooleanField(default=False)
    # The names of the subjects' attributes that it holds. None where version 0.1.0 put them all in.
    attributes = models.JSONField(default=list, null=True)
    state = models.CharField(max_length=10, choices=State, default=State.BUILDING)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    subjects = models.ManyToManyField(Subject, related_name="releases")
    left_out = models.ManyToManyField(Subject, related_name="+")
    # By subject id, which outlasts a change of code.
    folds = models.JSONField(default=dict)
    # What the data card says in numbers. It names no subject, so erasure can leave it.
    facts = models.JSONField(default=dict)
    sha256 = models.CharField(max_length=64, blank=True)
    size = models.BigIntegerField(default=0)

    retired_at = models.DateTimeField(null=True)
    retired_because = models.CharField(max_length=MAX_REASON_LENGTH, blank=True)
    erased = models.BooleanField(default=False)

    class Meta:
        ordering = ["-pk"]
        constraints = [models.UniqueConstraint("study", "name", name="one_release_a_name")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("release", args=[self.study.name, self.pk])

    @property
    def held_subjects(self) -> "models.QuerySet[Subject]":
        """Those in the bin too, whom `subjects` leaves out."""
        return Subject.everything.filter(releases=self).order_by("code")

    @property
    def path(self) -> Path:
        return settings.HOME / "releases" / f"{self.key.hex}.zip"


class ReleasedClip(models.Model):
    """A clip's labels as a release holds them, for comparing releases and training on one."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="clips")
    clip = models.ForeignKey(Clip, models.SET_NULL, null=True, related_name="+")
    subject = models.CharField(max_length=names.MAX_LENGTH)
    name = models.CharField(max_length=names.MAX_LENGTH)
    origin = models.CharField(max_length=10)
    fold = models.IntegerField()
    frame_count = models.IntegerField()
    coded_aus = models.JSONField()
    rows = models.BinaryField()

    class Meta:
        # Comparing two releases looks each clip up in the other.
        indexes = [models.Index("release", "clip", name="released_by_clip")]

    def __str__(self) -> str:
        return f"{self.subject}/{self.name}"

    def labels(self) -> Labels:
        return packing.unpack(self.rows, self.frame_count, self.coded_aus)
