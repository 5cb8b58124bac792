"""The Celery worker."""

import logging
import threading
import time
from collections.abc import Sequence

from django.db import close_old_connections

from annotation.jobs import runner
from annotation.jobs.broker import RUN_JOBS, app, declare, wake

SWEEP_SECONDS = 3
logger = logging.getLogger(__name__)
_working = threading.Lock()


@app.task(name=RUN_JOBS)
def run_jobs(queue: str) -> None:
    with _working:
        runner.drain([queue])


def work(queues: Sequence[str]) -> None:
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
