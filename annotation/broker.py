"""Celery carries the call to work. The work itself is in Job rows, which outlive a lost message."""

from celery import Celery
from django.conf import settings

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


def wake(queue: str) -> None:
    app.send_task(RUN_JOBS, args=[queue], queue=queue)
