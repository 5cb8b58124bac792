import uuid

from django.conf import settings
from django.db import models
from django.urls import reverse

from annotation.domain import names
from annotation.media.folder import ClipFolder
from annotation.models.binned import NOT_BINNED, Binnable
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
    study = models.ForeignKey(Study, models.CASCADE, related_name="clips")
    subject = models.ForeignKey(Subject, models.CASCADE, related_name="clips")
    name = models.CharField(max_length=names.MAX_LENGTH)
    # Names the clip's folder, so that no path rests on a user's text or changes with it.
    key = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    transcript = models.TextField(blank=True, max_length=500_000)
    tags = models.ManyToManyField(Tag, related_name="clips", blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    source_name = models.CharField(max_length=255, blank=True)
    sha256 = models.CharField(max_length=64, blank=True)
    frame_count = models.IntegerField(default=0)
    duration = models.FloatField(default=0)
    width = models.IntegerField(default=0)
    height = models.IntegerField(default=0)
    has_sound = models.BooleanField(default=False)
    face_box = models.JSONField(null=True)
    # Why the clip has no proxy or no tracked face. It can be coded all the same.
    problem = models.TextField(blank=True)

    # Drawn for a blind second coding, or to be coded without suggestions. Coders are told neither.
    is_check = models.BooleanField(default=False)
    unassisted = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint("subject", "name", condition=NOT_BINNED, name="one_clip_a_name")
        ]

    def __str__(self) -> str:
        return f"{self.subject.code}/{self.name}"

    def get_absolute_url(self) -> str:
        return reverse("editor", args=[self.study.name, self.subject.code, self.name])

    @property
    def folder(self) -> ClipFolder:
        return ClipFolder(settings.HOME / "clips" / self.key.hex, settings.HOME / "cache" / self.key.hex)
