from django.db import models

from annotation.models import Clip, Study, Submission


class Effort(models.Model):
    """What a submission cost, and how it stands to the suggestions. It is measured once."""

    class Group(models.IntegerChoices):
        ASSISTED = 0, "Assisted"
        DRAWN = 1, "Drawn to go without suggestions"
        OTHER = 2, "Other unassisted work"

    submission = models.OneToOneField(Submission, models.CASCADE, related_name="effort")
    clip = models.ForeignKey(Clip, models.CASCADE, related_name="+")
    group = models.IntegerField(choices=Group)
    active_seconds = models.FloatField()
    video_seconds = models.FloatField()
    edits = models.IntegerField()
    seen_share = models.FloatField()
    # See `proof.outcomes.Outcome`.
    kept = models.IntegerField()
    moved = models.IntegerField()
    deleted = models.IntegerField()
    added = models.IntegerField()
    shared_frames = models.IntegerField()
    marked_frames = models.IntegerField()


class LearningCurve(models.Model):
    """Pooled scores by the amount of labels. It names no subject or clip."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="+")
    # See `proof.curve.Point`.
    points = models.JSONField()
    clip_count = models.IntegerField()
    by_subject = models.BooleanField()
    model_labelled = models.BooleanField()
    drawn_at = models.DateTimeField(auto_now=True)
