from django.db import models

from annotation.models.studies import Subject


class IndexEntry(models.Model):
    """A named array, made from a subject's curated labels for the dataset page. It can be deleted freely."""

    subject = models.ForeignKey(Subject, models.CASCADE, related_name="index_entries")
    name = models.CharField(max_length=40)
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint("name", "subject", name="one_index_entry_a_name")]
