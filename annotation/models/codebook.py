from django.db import models


class Code(models.Model):
    """A row of a study's codebook. A new study's rows come from FACS."""

    study = models.ForeignKey("Study", models.CASCADE, related_name="codes")
    code = models.CharField(max_length=40)
    name = models.CharField(max_length=100)
    group = models.CharField(max_length=100)
    position = models.IntegerField()

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint("study", "code", name="one_row_a_code")]

    def __str__(self) -> str:
        return self.code
