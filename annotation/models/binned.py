from typing import ClassVar, Self, TypeVar

from django.db import models

M = TypeVar("M", bound=models.Model)
NOT_BINNED = models.Q(binned_at=None)


class NotBinned(models.Manager[M]):
    def get_queryset(self) -> models.QuerySet[M]:
        return super().get_queryset().filter(NOT_BINNED)


class Binnable(models.Model):
    """Deleting puts a thing in the bin. `objects` leaves the bin out, and `everything` does not."""

    binned_at = models.DateTimeField(null=True, editable=False)
    erasing = models.BooleanField(default=False, editable=False)

    objects: ClassVar[NotBinned[Self]] = NotBinned()
    everything: ClassVar[models.Manager[Self]] = models.Manager()

    class Meta:
        abstract = True
