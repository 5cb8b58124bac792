import uuid
from functools import cached_property
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import models

from annotation.models import Study, Subject
from models_app.ml.methods.method import Method
from models_app.ml.methods.methods import METHODS

SUBJECT_LISTS = ("subjects", "extra_subjects")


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
    # The `DataSelection`, as it was made. `selection` gives it with today's codes.
    choice = models.JSONField(default=dict)
    # The ids of the subjects that it names, by the codes that they had then.
    subject_ids = models.JSONField(default=dict)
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

    @cached_property
    def codes_today(self) -> dict[str, str]:
        """A subject may have been renamed since."""
        codes = dict(Subject.everything.filter(study=self.study_id).values_list("pk", "code"))
        return {then: codes[pk] for then, pk in self.subject_ids.items() if pk in codes}

    @property
    def selection(self) -> dict[str, Any]:
        return {
            name: [self.codes_today.get(code, code) for code in value] if name in SUBJECT_LISTS else value
            for name, value in self.choice.items()
        }

    @property
    def is_narrowed(self) -> bool:
        """Whether it rests on less than all of the study's labels as they were."""
        return any(self.choice.get(name) for name in ("subjects", "tags", "release"))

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
    # With one subject, clips are held out. That says nothing of how a method does on a new face.
    within_subject = models.BooleanField(default=False)
    mean_f1 = models.FloatField(null=True)
    marks_saved = models.FloatField(null=True)
    # See `ml.metrics.summarise`.
    scores = models.JSONField()

    @property
    def description(self) -> str:
        how = (
            "There is one subject, so clips were held out"
            if self.within_subject
            else "Each subject was held out in turn"
        )
        occluded = ", mouth occluded" * self.occluded
        return f"{how}: {self.clips_in_words}, {self.study.protocol} protocol{occluded}."

    @cached_property
    def scores_today(self) -> dict[str, Any]:
        """With each subject under their present code."""

        def renamed(scores: dict[str, Any]) -> dict[str, Any]:
            by_subject = scores["subjects"].items()
            return scores | {"subjects": {self.codes_today.get(code, code): own for code, own in by_subject}}

        unassisted = self.scores["unassisted"]
        return renamed(self.scores) | {"unassisted": unassisted and renamed(unassisted)}

    @property
    def scores_by_au(self) -> list[tuple[str, dict]]:
        """In the order of `aus`, which the keys of stored JSON do not keep on PostgreSQL."""
        return [(au, self.scores["aus"][au]) for au in self.aus]
