"""Celery carries the call to work. The work itself is in Job rows, which outlive a lost message."""

from functools import cache

from celery import Celery
from django.conf import settings
from filelock import FileLock

app = Celery("facslab", broker=settings.CELERY_BROKER_URL)
app.conf.update(
    task_ignore_result=True,
    # A busy worker must not hold a message that an idle one could take.
    task_acks_late=True,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    task_publish_retry=False,
)
RUN_JOBS = "facslab.run_jobs"


@cache
def declare(queue: str) -> None:
    """The SQLite broker makes its tables on first use, and fails when two processes do that at once."""
    if settings.CELERY_BROKER_URL.startswith("sqla+"):
        with FileLock(settings.HOME / "locks" / "broker"), app.connection() as connection:
            connection.default_channel.queue_declare(queue)


def wake(queue: str) -> None:
    declare(queue)
    app.send_task(RUN_JOBS, args=[queue], queue=queue)
