from django.db import models

from annotation.models.studies import Study


class RememberedReading(models.Model):
    """What a lead chose to read a column, tier or name as. The study's next files are read that way too."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="remembered_readings")
    kind = models.CharField(max_length=10)
    name = models.TextField()
    reading = models.TextField()
    # A digest of the headings of the file for which it was chosen.
    layout = models.CharField(max_length=64)

    class Meta:
        ordering = ["kind", "name"]
