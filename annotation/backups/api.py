from pathlib import Path

from django.http import FileResponse
from django.urls import path
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.accounts import accounts
from annotation.backups import backups
from annotation.core.api import Endpoint
from annotation.domain.errors import NotFound
from annotation.jobs import jobs
from annotation.jobs.api import JobSerializer


class RestoreBackupSerializer(serializers.Serializer):
    token = serializers.CharField(help_text="The last part of the one-time link that `serve` printed")
    path = serializers.CharField(
        max_length=backups.MAX_PATH_LENGTH, help_text="The backup, on the machine that runs facslab"
    )


class Backup(Endpoint):
    serializer_class = JobSerializer

    @extend_schema(responses={(200, "application/zip"): bytes})
    def get(self, request: Request) -> FileResponse:
        """Download the backup that was last made. For the first account only."""
        accounts.require_administrator(self.user)
        if not backups.for_download().exists():
            raise NotFound("No backup has been made yet.")
        name = f"facslab-{timezone.now():%Y-%m-%d}.zip"
        return FileResponse(backups.for_download().open("rb"), as_attachment=True, filename=name)

    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        """Make a backup of everything. For the first account only."""
        accounts.require_administrator(self.user)
        return self.answer(jobs.enqueue("backup", user=self.user), status=202)


class RestoreBackup(Endpoint):
    authentication_classes = permission_classes = ()

    @extend_schema(request=RestoreBackupSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Fill an installation that has no account yet from a backup."""
        body = self.body(RestoreBackupSerializer)
        accounts.check_first_account_token(body["token"])
        backups.restore(Path(body["path"]))
        return Response(status=204)


urlpatterns = [
    path("backup/", Backup.as_view(), name="backup"),
    path("restore/", RestoreBackup.as_view(), name="restore-backup"),
]
