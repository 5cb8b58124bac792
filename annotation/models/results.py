from django.db import models

from annotation.domain.results.combinations import MAX_LENGTH
from annotation.models.studies import Study


class SavedCombination(models.Model):
    """A combination that the study's Results page always shows, as it was typed: `smile = 6+12`."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="combinations")
    text = models.CharField(max_length=MAX_LENGTH)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint("study", "text", name="one_row_a_combination")]
