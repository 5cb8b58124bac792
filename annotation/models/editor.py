from django.conf import settings
from django.db import models

from annotation.models.codings import Coding


class Note(models.Model):
    """A remark pinned to a frame. It can give labels away, so it is as hidden as its coding."""

    coding = models.ForeignKey(Coding, models.CASCADE, related_name="notes")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    frame = models.PositiveIntegerField()
    text = models.CharField(max_length=2000)

    class Meta:
        ordering = ["frame", "pk"]


class KeyChoice(models.Model):
    """The keys that someone chose in the editor, by the id of each command."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    keys = models.JSONField(default=dict)
