"""The workers that `serve` keeps. Work leaves them large, so they end when idle and start when needed."""

import logging
import subprocess
import sys
import time
from typing import Any

from django.conf import settings
from django.db import DatabaseError, connection

from annotation.jobs import jobs, runner

LOOK_SECONDS = 0.5
# A process group of its own keeps Ctrl+C from a worker. In a session of its own, Linux would give it a
# full share of the processor however nice it is.
OWN_GROUP: dict[str, Any]
if sys.platform == "win32":
    OWN_GROUP = {
        "creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.BELOW_NORMAL_PRIORITY_CLASS
    }
else:
    OWN_GROUP = {"process_group": 0}
logger = logging.getLogger(__name__)


def keep_workers() -> None:
    """One is always there for quick jobs. Training has its own, so that it never holds up an import."""
    most = {jobs.QUICK: 1, jobs.MEDIA: min(settings.JOB_PROCESSES, 4), jobs.LEARNING: 1}
    running: dict[str, list[subprocess.Popen]] = {queue: [] for queue in most}
    while True:
        for queue, workers in running.items():
            workers[:] = [worker for worker in workers if worker.poll() is None]
            if len(workers) < most[queue] and (queue == jobs.QUICK or len(workers) < _needed(queue)):
                workers.append(_start(queue))
        time.sleep(LOOK_SECONDS)


def _needed(queue: str) -> int:
    try:
        return runner.workers_for(queue)
    except DatabaseError:
        logger.exception("Could not look for waiting jobs")
        connection.close()
        return 0


def _start(queue: str) -> subprocess.Popen:
    """It ends when its standard input closes."""
    command = [sys.executable, "-m", "project", "worker", "--child", "--queue", queue]
    return subprocess.Popen(command, stdin=subprocess.PIPE, cwd=settings.BASE_DIR, **OWN_GROUP)
