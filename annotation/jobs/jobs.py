"""Declaring background work, and asking for it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any
from uuid import UUID, uuid4

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from annotation.core import hooks
from annotation.domain.progress import Progress
from annotation.models import Clip, Job, Study
from annotation.models.jobs import ACTIVE_STATES

MEDIA, LEARNING = QUEUES = ("media", "learning")
# A worker for this takes only the quick jobs of the media queue, so that they never wait for long ones.
QUICK = "quick"
_wakes_workers = ContextVar("wakes_workers", default=True)
_run: ContextVar[UUID | None] = ContextVar("run", default=None)


Run = Callable[[Job, Progress], Any]


@dataclass(frozen=True)
class Task:
    """A decorator that declares a kind of job. One whose process dies is run again, so must be repeatable.

    With `after`, it is added `delay` seconds after that event. `clean_up` follows a failure or a cancel.
    One that `resumes` where it stopped gives up its worker to a more urgent job that has found none.
    """

    kind: str
    title: str
    queue: str
    priority: int = 0
    quick: bool = False
    resumes: bool = False
    delay: float = 0
    after: str = ""
    clean_up: Callable[[Job], object] | None = None

    def __call__(self, run: Run) -> Run:
        hooks.register("task", self.kind)(self)
        return hooks.register("run_job", self.kind)(run)


def quick_kinds() -> list[str]:
    return [kind for kind, task in hooks.get("task").items() if task.quick]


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
    task = hooks.get("task")[kind]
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
        title=task.title,
        queue=task.queue,
        priority=task.priority,
        arguments=arguments,
        run=_run.get(),
        due_at=timezone.now() + timedelta(seconds=delay),
        **same,
    )
    if _wakes_workers.get() and not delay:
        transaction.on_commit(partial(_wake, job.queue, *[QUICK] * task.quick), robust=True)
    return job


def _wake(*queues: str) -> None:
    from annotation.jobs.broker import wake

    for queue in queues:
        wake(queue)


def after(event: str, *, study: Study | None = None, clip: Clip | None = None) -> None:
    """Add the jobs that follow this event."""
    for task in hooks.get("task").values():
        if task.after == event:
            enqueue(task.kind, study=study, clip=clip, delay=task.delay)


def end(job: Job, state: Job.State, message: str = "", result: Any = None) -> None:
    """Record how this attempt ended, unless the job has been cancelled or handed on meanwhile."""
    ended = Job.objects.filter(pk=job.pk, attempt=job.attempt, state__in=ACTIVE_STATES).update(
        state=state, message=message, result=result, progress=1, finished_at=timezone.now()
    )
    if ended and state != Job.State.DONE and (clean_up := hooks.get("task")[job.kind].clean_up):
        job.state, job.message = state, message
        clean_up(job)


def cancel(job: Job) -> None:
    end(job, Job.State.CANCELLED)


def cancel_run(job: Job) -> None:
    """What Cancel does. The last in line goes first, so that no worker moves on to it."""
    active = Job.objects.filter(state__in=ACTIVE_STATES).order_by("-pk")
    for one in active.filter(run=job.run) if job.run else [job]:
        cancel(one)


@contextmanager
def one_run(run: UUID | None = None) -> Iterator[None]:
    """The jobs that are added within make a new run, or join the given one."""
    token = _run.set(run or uuid4())
    try:
        yield
    finally:
        _run.reset(token)


@contextmanager
def without_workers() -> Iterator[None]:
    """For a command, which runs the jobs that it adds and has no use for the broker."""
    token = _wakes_workers.set(False)
    try:
        yield
    finally:
        _wakes_workers.reset(token)
