"""What a running server sees to by itself."""

import logging
import threading
import time
from datetime import timedelta

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import connection
from django.utils import timezone

from annotation.backups import copies
from annotation.jobs import jobs
from annotation.media import cache
from annotation.models import Job
from annotation.recordings import leftovers, linked, storage

KEEP_JOBS = timedelta(days=30)
LOOK_SECONDS = 15
logger = logging.getLogger(__name__)


def keep_up() -> None:
    """A worker does it: copying a PostgreSQL database in the web server would stall every coder's edits."""
    threading.Thread(target=_keep_looking, daemon=True).start()
    while True:
        try:
            # Not at once, so that the first page does not wait for the disk.
            jobs.enqueue("tidy", delay=10)
        except Exception:
            logger.exception("Could not ask for the daily copy of the database")
        connection.close()
        time.sleep(3600)


def _keep_looking() -> None:
    while True:
        time.sleep(LOOK_SECONDS)
        try:
            look_around()
        except Exception:
            logger.exception("Could not look for leftovers, or for linked videos that are back")
        connection.close()


def look_around() -> None:
    leftovers.sweep_if_needed()
    for study in linked.studies_that_wait():
        linked.resume_work(study, found_some=False)


def tidy() -> None:
    copies.take_daily()
    Session.objects.filter(expire_date__lt=timezone.now()).delete()
    Job.objects.filter(finished_at__lt=timezone.now() - KEEP_JOBS).delete()
    leftovers.sweep()
    storage.remove_second_copies()
    storage.remove_old_playback_copies()
    cache.trim(settings.HOME / "cache", settings.FRAME_CACHE_BYTES)
