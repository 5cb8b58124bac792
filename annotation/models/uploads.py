import uuid
from pathlib import PurePosixPath

from django.conf import settings
from django.db import models

from annotation.domain import names
from annotation.models.jobs import Job
from annotation.models.studies import Study


class Upload(models.Model):
    """A file that arrives in pieces. How much has arrived is the length of its copy on disk."""

    key = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    study = models.ForeignKey(Study, models.CASCADE, related_name="uploads")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    subject = models.CharField(max_length=names.MAX_LENGTH)
    name = models.CharField(max_length=255)
    size = models.BigIntegerField()
    # With the name and size, this tells the same file from another when an upload is taken up again.
    modified = models.BigIntegerField(default=0)
    # The names and sizes of the files that lie end to end in it, where it is not one video as it is named.
    files = models.JSONField(default=list)
    options = models.JSONField(default=dict)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    touched_at = models.DateTimeField(auto_now=True)

    @property
    def clip_name(self) -> str:
        return names.clean_name(PurePosixPath(self.name).stem, "clip")

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()
