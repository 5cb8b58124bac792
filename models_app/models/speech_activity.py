from django.db import models

from annotation.models import Study


class SpeechCount(models.Model):
    """The last speech-or-expression report of a study too large to count while a page waits."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="+")
    source = models.CharField(max_length=20)
    # Changes when the labels or phonemes that were counted do.
    fingerprint = models.JSONField()
    report = models.JSONField()
    counted_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint("study", "source", name="one_speech_count_a_source")]


class LipCheck(models.Model):
    """How well each description of the lips told speech from silence, in subjects left out of training."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="+")
    # Balanced frame accuracy, by the names in `talking.lips.LIP_FEATURES`.
    accuracy = models.JSONField()
    clip_count = models.IntegerField()
    subject_count = models.IntegerField()
    checked_at = models.DateTimeField(auto_now=True)

    @property
    def better(self) -> str:
        return max(self.accuracy, key=self.accuracy.get)
