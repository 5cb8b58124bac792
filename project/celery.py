"""The Celery worker."""

import logging
import os
import threading
import time
from collections.abc import Sequence

from django.db import close_old_connections

from annotation.jobs import runner
from annotation.jobs.broker import RUN_JOBS, app, declare, wake
from annotation.jobs.jobs import QUICK

SWEEP_SECONDS = 3
IDLE_SECONDS = 60
logger = logging.getLogger(__name__)
_working = threading.Lock()
_worked_at = 0.0


@app.task(name=RUN_JOBS)
def run_jobs(queue: str) -> None:
    global _worked_at
    with _working:
        if runner.drain([queue]):
            _worked_at = time.monotonic()


def work(queues: Sequence[str], ends_when_idle: bool = False) -> None:
    if ends_when_idle:
        threading.Thread(target=_end_when_idle, args=[QUICK not in queues], daemon=True).start()
    for queue in queues:
        declare(queue)
    threading.Thread(target=_sweep, args=[queues], daemon=True).start()
    # The solo pool is the one that works on Windows and on the SQLite broker.
    app.Worker(
        pool_cls="solo",
        concurrency=1,
        queues=list(queues),
        loglevel="WARNING",
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()


def _end_when_idle(even_unused: bool) -> None:
    """Python gives little memory back, and the tracker and the aligner leave hundreds of megabytes."""
    started = time.monotonic()
    while True:
        time.sleep(SWEEP_SECONDS)
        with _working:
            if (_worked_at or even_unused) and time.monotonic() - (_worked_at or started) > IDLE_SECONDS:
                os._exit(0)


def _sweep(queues: Sequence[str]) -> None:
    """Pick up jobs whose worker died, whose message was lost, or whose time has come."""
    while True:
        try:
            runner.requeue_stale()
            for queue in queues:
                if not _working.locked() and runner.due([queue]).exists():
                    wake(queue)
        except Exception:
            logger.exception("Could not look for waiting jobs")
            close_old_connections()
        time.sleep(SWEEP_SECONDS)
