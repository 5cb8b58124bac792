from typing import ClassVar

from django.db import models

from annotation.domain import facs

MAX_CODES = 200
MAX_DEFINITION_LENGTH = 2000


class InUse(models.Manager["Code"]):
    def get_queryset(self) -> models.QuerySet["Code"]:
        return super().get_queryset().filter(retired=False)

    def aus(self) -> list[str]:
        return [facs.placed(*row) for row in self.values_list("code", "region")]


class Code(models.Model):
    """A row of a study's codebook. `objects` leaves the retired ones out, and `everything` does not."""

    class Kind(models.TextChoices):
        DURATION = "duration", "A duration, from its first frame to its last"
        POINT = "point", "A point: one frame"

    study = models.ForeignKey("Study", models.CASCADE, related_name="codes")
    code = models.CharField(max_length=facs.MAX_CODE_LENGTH)
    name = models.CharField(max_length=100)
    group = models.CharField(max_length=100)
    position = models.IntegerField()
    key = models.CharField(max_length=20, blank=True)
    definition = models.TextField(max_length=MAX_DEFINITION_LENGTH, blank=True)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.DURATION)
    # Both codes of a pair name each other.
    excludes = models.JSONField(default=list, blank=True)
    takes_side = models.BooleanField(default=True)
    needs_intensity = models.BooleanField(default=False)
    # Empty for a FACS code, whose region is settled.
    region = models.CharField(max_length=20, blank=True)
    retired = models.BooleanField(default=False)
    # Changed here since it was last imported, so that a table does not replace it unasked.
    edited = models.BooleanField(default=False, editable=False)

    objects: ClassVar[InUse] = InUse()
    everything: ClassVar[models.Manager["Code"]] = models.Manager()

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint("study", "code", name="one_row_a_code")]

    def __str__(self) -> str:
        return facs.label(self.code)

    @property
    def is_own(self) -> bool:
        return self.code not in facs.CODES

    @property
    def au(self) -> str:
        """The code as `study.aus` has it."""
        return facs.placed(self.code, self.region)
