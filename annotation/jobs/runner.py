"""Claiming and running jobs, in a worker or in a command."""

import logging
import multiprocessing
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, wait
from contextlib import contextmanager, nullcontext, suppress
from datetime import timedelta
from itertools import filterfalse
from pathlib import Path
from typing import Any

import django
from django.conf import settings
from django.db import DatabaseError, connection
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from filelock import FileLock, Timeout

from annotation.core import hooks
from annotation.core.errors import explained
from annotation.domain.errors import UserError
from annotation.domain.lifeline import hold, lifeline
from annotation.domain.progress import Progress, quiet
from annotation.jobs import jobs
from annotation.media.urgency import Rests
from annotation.models import Job, Study
from annotation.models.jobs import ACTIVE_STATES

MAX_ATTEMPTS = 5
BEAT_SECONDS = 1.0
MAX_HELD_BACK = timedelta(hours=1)
WAIT_FOR_ANOTHER_WORKER = timedelta(seconds=2)
INTERRUPTED = "Interrupted; will start again"
GAVE_WAY = "Paused for more urgent work"
logger = logging.getLogger(__name__)


class Stopped(Exception):
    """The job was cancelled, or taken for dead and given to another worker."""


class _Outranked(Exception):
    """A more urgent job needs this worker."""


class _Heartbeat(threading.Thread):
    """Keeps the job's row fresh with its progress, and notices when the job is no longer ours."""

    def __init__(self, job: Job, watcher: Progress, giving_way: bool) -> None:
        super().__init__(daemon=True)
        self.row = Job.objects.filter(pk=job.pk, attempt=job.attempt, state=Job.State.RUNNING)
        self.watcher = watcher
        self.done, self.step = 0.0, ""
        self.ours, self.outranked = True, False
        self.job, self.giving_way = job, giving_way
        self.rests = Rests(settings.HOME / "cache")
        self.finished = threading.Event()

    def report(self, done: float, step: str) -> None:
        if not self.ours:
            raise Stopped
        if self.outranked:
            raise _Outranked
        self.done, self.step = done, step
        self.watcher(done, step)
        if self.giving_way and not connection.in_atomic_block:
            self.rests.take()

    def run(self) -> None:
        while self.ours and not self.finished.wait(BEAT_SECONDS):
            try:
                self.ours = bool(
                    self.row.update(heartbeat_at=timezone.now(), progress=self.done, message=self.step)
                )
                self.outranked = self.giving_way and _more_urgent_than(self.job).exists()
            except DatabaseError:
                connection.close()
        connection.close()


def due(queues: Sequence[str], **filters: Any) -> QuerySet[Job]:
    ours = Q(queue__in=queues) | (
        Q(queue=jobs.MEDIA, kind__in=jobs.quick_kinds()) if jobs.QUICK in queues else Q()
    )
    waiting = Job.objects.filter(ours, state=Job.State.WAITING, due_at__lte=timezone.now())
    return waiting.filter(**filters).order_by("-priority", "pk")


def _more_urgent_than(job: Job) -> QuerySet[Job]:
    return due([job.queue], priority__gt=job.priority, due_at__lte=timezone.now() - WAIT_FOR_ANOTHER_WORKER)


def workers_for(queue: str) -> int:
    """How many workers this queue could keep busy. Quick jobs count while their own worker is taken."""
    running = Job.objects.filter(queue=queue, state=Job.State.RUNNING)
    waiting = due([queue])
    if not running.filter(kind__in=jobs.quick_kinds()).exists():
        waiting = waiting.exclude(kind__in=jobs.quick_kinds())
    return (count := waiting[:8].count()) and count + running.count()


def run(job: Job, watcher: Progress = quiet, giving_way: bool = False) -> None:
    """Run the job here, unless someone else has claimed it."""
    lock = _lock_of(job)
    with suppress(Timeout), lock.acquire(blocking=False):
        _claim_and_run(job, watcher, giving_way and hooks.get("task")[job.kind].resumes)
    if not Job.objects.filter(pk=job.pk, state__in=ACTIVE_STATES).exists() and not is_in_hand(job):
        with suppress(OSError):
            Path(lock.lock_file).unlink()


def is_in_hand(job: Job) -> bool:
    """Whether a process is working on it. A dead one has lost its lock, and a sleeping one has not."""
    lock = _lock_of(job)
    try:
        with lock.acquire(blocking=False) if Path(lock.lock_file).exists() else nullcontext():
            return False
    except Timeout:
        return True


@contextmanager
def held_back(concerned: QuerySet[Job], progress: Progress) -> Iterator[None]:
    """Interrupt those that run, wait until all have stopped in fact, and let them start again afterwards."""
    running = list(concerned.filter(state=Job.State.RUNNING).values_list("pk", flat=True))
    interrupted = Job.objects.filter(pk__in=running, state__in=ACTIVE_STATES)
    interrupted.update(state=Job.State.WAITING, due_at=timezone.now() + MAX_HELD_BACK, message=INTERRUPTED)
    try:
        # A job that was cancelled earlier goes on until it next reports its progress.
        for job in concerned.filter(Q(pk__in=running) | Q(state=Job.State.CANCELLED), attempt__gt=0):
            while is_in_hand(job):
                progress(0, f"Waiting for “{job}” to stop")
                time.sleep(0.1)
        yield
    finally:
        interrupted.update(due_at=timezone.now())


def release_held_back(holder: Job) -> None:
    """What an attempt that was killed within `held_back` could not, unless another such job is at work."""
    if not Job.objects.filter(kind=holder.kind, state=Job.State.RUNNING).exclude(pk=holder.pk).exists():
        Job.objects.filter(state=Job.State.WAITING, message=INTERRUPTED).update(due_at=timezone.now())


def _lock_of(job: Job) -> FileLock:
    return FileLock(settings.HOME / "locks" / f"job-{job.key.hex}")


def _claim_and_run(job: Job, watcher: Progress, giving_way: bool) -> None:
    unclaimed = Job.objects.filter(pk=job.pk, attempt=job.attempt, state=Job.State.WAITING)
    if not unclaimed.update(state=Job.State.RUNNING, attempt=F("attempt") + 1, heartbeat_at=timezone.now()):
        return
    job.state, job.attempt = Job.State.RUNNING, job.attempt + 1
    heartbeat = _Heartbeat(job, watcher, giving_way)
    # Inside a transaction nobody else can see the job, this thread's connection included.
    if not connection.in_atomic_block:
        heartbeat.start()
    try:
        jobs.end(job, Job.State.DONE, result=hooks.get("run_job")[job.kind](job, heartbeat.report))
    except Stopped:
        pass
    except _Outranked:
        # Attempts count deaths.
        heartbeat.row.update(state=Job.State.WAITING, attempt=F("attempt") - 1, message=GAVE_WAY)
    except Exception as error:
        known = explained(error)
        if known is None:
            logger.exception("%s (job %s) failed", job.title, job.pk)
        jobs.end(job, Job.State.FAILED, str(known or f"A fault in facslab: {error!r}"))
    finally:
        heartbeat.finished.set()


def drain(queues: Sequence[str] = jobs.QUEUES, **filters: Any) -> bool:
    """Run jobs, the most urgent first, until none is due. Returns whether there was any."""
    found = False
    while job := due(queues, **filters).first():
        # With filters, the more urgent job may not be this process's to run.
        run(job, giving_way=not filters)
        found = True
    return found


def requeue_stale() -> None:
    silent_since = timezone.now() - timedelta(seconds=settings.JOB_STALE_SECONDS)
    stale = Job.objects.filter(state=Job.State.RUNNING, heartbeat_at__lt=silent_since)
    for job in filterfalse(is_in_hand, stale):
        if job.attempt >= MAX_ATTEMPTS:
            reason = f"Its process died {MAX_ATTEMPTS} times. The machine may have too little memory."
            jobs.end(job, Job.State.FAILED, reason)
        else:
            stale.filter(pk=job.pk).update(state=Job.State.WAITING, message=INTERRUPTED)


def run_now(job: Job, progress: Progress = quiet) -> Any:
    """For commands: see one job through, here or in a worker, and return its result."""
    while job.is_active:
        run(job, progress)
        job.refresh_from_db()
        if job.is_active:
            progress(job.progress, job.message)
            time.sleep(0.2)
            requeue_stale()
    if job.state != Job.State.DONE:
        raise UserError(job.message or "The job was cancelled.")
    return job.result


def finish(study: Study, progress: Progress = quiet, queues: Sequence[str] = (jobs.MEDIA,)) -> list[Job]:
    """For commands: run the study's jobs and those they add, on every core. Returns those that failed."""
    started = timezone.now()
    ours = Job.objects.filter(study=study, queue__in=queues)
    active = ours.filter(state__in=ACTIVE_STATES)
    while active.exists():
        _hurry(queues, study.pk)
        processes = min(settings.JOB_PROCESSES, due(queues, study=study).count())
        if connection.in_atomic_block:
            drain(queues, study=study)
            continue
        spawn = multiprocessing.get_context("spawn")
        with (
            lifeline() as line,
            ProcessPoolExecutor(processes, spawn, hold, (line, django.setup))
            if processes > 1
            else ThreadPoolExecutor() as pool,
        ):
            runners = [pool.submit(_drain_and_disconnect, queues, study.pk) for _ in range(processes)]
            while wait(runners, timeout=0.3).not_done:
                running = active.filter(state=Job.State.RUNNING)
                ended = ours.filter(finished_at__gte=started).count()
                done = ended + sum(running.values_list("progress", flat=True))
                progress(done / max(ended + active.count(), 1), str(running.first() or ""))
            for runner in runners:
                runner.result()
        if not processes:
            time.sleep(0.3)
        requeue_stale()
    return list(ours.filter(state=Job.State.FAILED, finished_at__gte=started))


def _hurry(queues: Sequence[str], study_id: int) -> None:
    """A job that waits for more clips to arrive need wait no longer."""
    ours = Job.objects.filter(study=study_id, queue__in=queues, state__in=ACTIVE_STATES)
    ours.filter(due_at__gt=timezone.now()).update(due_at=timezone.now())


def _drain_and_disconnect(queues: Sequence[str], study_id: int) -> None:
    with jobs.without_workers():
        while drain(queues, study_id=study_id):
            _hurry(queues, study_id)
    connection.close()
