"""Asking for background work.

A kind of job is a module of that name in an app's `tasks` package, with a `TITLE`, a `QUEUE` and
`run(job, progress)`. It may have a `PRIORITY`, and `clean_up(job)` for when it fails or is cancelled.
A job whose process dies is run again, so `run` must be safe to repeat.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta
from functools import cache, partial
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from annotation.models import Clip, Job, Study
from annotation.models.jobs import ACTIVE_STATES

MEDIA, LEARNING = QUEUES = ("media", "learning")
_TASK_PACKAGES = ("annotation.tasks", "models_app.tasks")
_wakes_workers = ContextVar("wakes_workers", default=True)


@cache
def task(kind: str) -> ModuleType:
    (name,) = (name for package in _TASK_PACKAGES if find_spec(name := f"{package}.{kind}"))
    return import_module(name)


def enqueue(
    kind: str,
    *,
    study: Study | None = None,
    clip: Clip | None = None,
    user: User | None = None,
    delay: float = 0,
    **arguments: Any,
) -> Job:
    """Add a job, unless the very same one is already waiting."""
    module = task(kind)
    same = {
        "kind": kind,
        "study_id": clip.study_id if clip else study and study.pk,
        "clip": clip,
        "user": user,
    }
    for job in Job.objects.filter(state=Job.State.WAITING, **same):
        if job.arguments == arguments:
            return job
    job = Job.objects.create(
        title=module.TITLE,
        queue=module.QUEUE,
        priority=getattr(module, "PRIORITY", 0),
        arguments=arguments,
        due_at=timezone.now() + timedelta(seconds=delay),
        **same,
    )
    if _wakes_workers.get() and not delay:
        transaction.on_commit(partial(_wake, job.queue), robust=True)
    return job


def _wake(queue: str) -> None:
    from annotation.broker import wake

    wake(queue)


def after(event: str, *, study: Study | None = None, clip: Clip | None = None) -> None:
    """Add the jobs that settings.JOBS_AFTER names for this event."""
    for kind in settings.JOBS_AFTER[event]:
        enqueue(kind, study=study, clip=clip, delay=getattr(task(kind), "DELAY", 0))


def end(job: Job, state: Job.State, message: str = "", result: Any = None) -> None:
    """Record how this attempt ended, unless the job has been cancelled or handed on meanwhile."""
    ended = Job.objects.filter(pk=job.pk, attempt=job.attempt, state__in=ACTIVE_STATES).update(
        state=state, message=message, result=result, progress=1, finished_at=timezone.now()
    )
    if ended and state != Job.State.DONE and hasattr(task(job.kind), "clean_up"):
        job.state, job.message = state, message
        task(job.kind).clean_up(job)


def cancel(job: Job) -> None:
    end(job, Job.State.CANCELLED)


@contextmanager
def without_workers() -> Iterator[None]:
    """For a command, which runs the jobs that it adds and has no use for the broker."""
    token = _wakes_workers.set(False)
    try:
        yield
    finally:
        _wakes_workers.reset(token)
