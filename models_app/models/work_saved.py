from django.db import models

from annotation.models import Coding, Study


class Effort(models.Model):
    """What a submitted coding cost, and how it stands to the suggestions. It holds for one `revision`."""

    class Group(models.IntegerChoices):
        ASSISTED = 0, "Assisted"
        SAMPLED = 1, "Random sample without suggestions"
        OTHER = 2, "Other unassisted work"

    coding = models.OneToOneField(Coding, models.CASCADE, related_name="+")
    revision = models.IntegerField()
    group = models.IntegerField(choices=Group)
    active_seconds = models.FloatField()
    video_seconds = models.FloatField()
    edits = models.IntegerField()
    seen_share = models.FloatField()
    # The suggestions that it is compared with, packed, since newer ones may replace the clip's.
    suggested_rows = models.BinaryField(null=True)
    suggested_aus = models.JSONField(default=list)
    # See `work_saved.outcomes.Outcome`.
    kept = models.IntegerField()
    moved = models.IntegerField()
    deleted = models.IntegerField()
    added = models.IntegerField()
    shared_frames = models.IntegerField()
    marked_frames = models.IntegerField()


class LearningCurve(models.Model):
    """Pooled scores by the amount of labels. It names no subject or clip."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="+")
    # See `work_saved.curve.Point`.
    points = models.JSONField()
    clip_count = models.IntegerField()
    by_subject = models.BooleanField()
    model_labelled = models.BooleanField()
    drawn_at = models.DateTimeField(auto_now=True)
