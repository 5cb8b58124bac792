"""What a running server has done every hour."""

import logging
import shutil
import time
from datetime import timedelta

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import connection
from django.utils import timezone

from annotation.backups import copies
from annotation.jobs import jobs
from annotation.models import Job
from annotation.recordings import storage

KEEP_JOBS = timedelta(days=30)
ABANDONED_SECONDS = 24 * 3600
logger = logging.getLogger(__name__)


def keep_up() -> None:
    """A worker does it: copying a PostgreSQL database in the web server would stall every coder's edits."""
    while True:
        try:
            # Not at once, so that the first page does not wait for the disk.
            jobs.enqueue("tidy", delay=10)
        except Exception:
            logger.exception("Could not ask for the daily copy of the database")
        connection.close()
        time.sleep(3600)


def tidy() -> None:
    copies.take_daily()
    Session.objects.filter(expire_date__lt=timezone.now()).delete()
    Job.objects.filter(finished_at__lt=timezone.now() - KEEP_JOBS).delete()
    _remove_abandoned_files()
    storage.remove_second_copies()


def _remove_abandoned_files() -> None:
    """What a process was writing when it was killed."""
    for path in list(settings.HOME.rglob(".partial-*")):
        if path.exists() and path.stat().st_mtime < time.time() - ABANDONED_SECONDS:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
