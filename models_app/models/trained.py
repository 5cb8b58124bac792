import uuid
from pathlib import Path

from django.conf import settings
from django.db import models

from annotation.models import Study, Subject
from models_app.ml.methods.method import Method
from models_app.ml.methods.methods import METHODS


class MadeFromLabels(models.Model):
    """Something computed from subjects' labels, with a file. It is retired when one of them withdraws."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="%(class)ss")
    key = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    method = models.CharField(max_length=40)
    aus = models.JSONField(default=list)
    subjects = models.ManyToManyField(Subject, related_name="%(class)ss")
    clip_count = models.IntegerField(default=0)
    frame_count = models.IntegerField(default=0)
    model_labelled = models.BooleanField(default=False)
    # The `examples.Choice` of clips.
    choice = models.JSONField(default=dict)
    # The same for all that was made from the very same labels.
    labels_digest = models.CharField(max_length=64, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    # Why it may no longer be used; empty while it may.
    retired = models.CharField(max_length=200, blank=True)

    class Meta:
        abstract = True
        ordering = ["-pk"]

    @property
    def row(self) -> Method:
        return METHODS[self.method]

    @property
    def clips_in_words(self) -> str:
        return f"{self.clip_count} clips{' (some or all model-labelled)' * self.model_labelled}"

    @property
    def path(self) -> Path:
        return settings.HOME / "models" / f"{self.key.hex}.zip"


class TrainedModel(MadeFromLabels):
    class Source(models.TextChoices):
        ASKED = "asked", "trained on request"
        BACKGROUND = "background", "retrained in the background"
        LOADED = "loaded", "loaded from a file"

    source = models.CharField(max_length=10, choices=Source, default=Source.ASKED)
    # The ids of the submissions that it learned from.
    submissions = models.JSONField(default=list)
    # `Model.marks`, by AU.
    marks = models.JSONField(default=dict)
    # `Model.graph`, so that drawing it needs no numerical library.
    graph = models.JSONField(null=True)
    is_active = models.BooleanField(default=False)

    class Meta(MadeFromLabels.Meta):
        constraints = [
            models.UniqueConstraint("study", condition=models.Q(is_active=True), name="one_active_model")
        ]

    def __str__(self) -> str:
        return f"{self.method}-{self.pk}"


class Evaluation(MadeFromLabels):
    """One method's scores on held-out subjects. Its file holds each clip's held-out probabilities."""

    # The same for methods that were evaluated together, on the same folds.
    run = models.UUIDField()
    occluded = models.BooleanField(default=False)
    mean_f1 = models.FloatField(null=True)
    marks_saved = models.FloatField(null=True)
    # See `learning.scoring.score`.
    scores = models.JSONField()

    @property
    def description(self) -> str:
        by_subject = self.scores["held_out_by"] == "subject"
        how = (
            "Each subject was held out in turn"
            if by_subject
            else "There is one subject, so clips were held out"
        )
        occluded = ", mouth occluded" * self.occluded
        return f"{how}: {self.clips_in_words}, {self.study.protocol} protocol{occluded}."

    @property
    def scores_by_au(self) -> list[tuple[str, dict]]:
        """In the order of `aus`, which the keys of stored JSON do not keep on PostgreSQL."""
        return [(au, self.scores["aus"][au]) for au in self.aus]
