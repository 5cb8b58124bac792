import uuid
from typing import Any

from django.conf import settings
from django.db import models
from django.utils import timezone

from annotation.models.clips import Clip
from annotation.models.studies import Study


class Job(models.Model):
    """A piece of background work. This row, not the broker's message, says whether it is still to do."""

    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    kind = models.CharField(max_length=40)
    title = models.CharField(max_length=100)
    arguments = models.JSONField(default=dict)
    study = models.ForeignKey(Study, models.CASCADE, null=True, related_name="jobs")
    clip = models.ForeignKey(Clip, models.SET_NULL, null=True, related_name="jobs")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    queue = models.CharField(max_length=10)
    priority = models.IntegerField(default=0)
    # The same for jobs that were asked for together, and so are cancelled together.
    run = models.UUIDField(null=True)

    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    attempt = models.IntegerField(default=0)
    progress = models.FloatField(default=0)
    # The step while it runs, and the reason when it has failed.
    message = models.TextField(blank=True)
    result = models.JSONField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)
    due_at = models.DateTimeField(default=timezone.now)
    heartbeat_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["state", "queue", "-priority", "id"], name="jobs_to_claim"),
            models.Index(fields=["study", "state"], name="jobs_by_study"),
        ]

    def __str__(self) -> str:
        return self.title

    def refresh_from_db(self, *arguments: Any, **options: Any) -> None:
        """An erasure deletes the study's ended jobs, even while someone waits for one."""
        try:
            super().refresh_from_db(*arguments, **options)
        except Job.DoesNotExist:
            self.state, self.result, self.finished_at = Job.State.CANCELLED, None, timezone.now()
            self.message = "Something in the study was erased meanwhile. Try again."

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE_STATES

    @property
    def key(self) -> uuid.UUID:
        """For what the job makes, so that another attempt finds it instead of making a second."""
        return uuid.uuid5(uuid.NAMESPACE_OID, f"{self.pk} {self.created_at.timestamp()}")


ACTIVE_STATES = (Job.State.WAITING, Job.State.RUNNING)
