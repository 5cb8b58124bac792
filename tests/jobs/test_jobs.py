import errno
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Event
from types import SimpleNamespace

import pytest
from django.conf import settings
from django.db import connection
from django.utils import timezone

from annotation.core import hooks
from annotation.domain.errors import UserError
from annotation.jobs import jobs, runner
from annotation.models import Job
from tests.processes import wait_until

pytestmark = [pytest.mark.services, pytest.mark.django_db(transaction=True)]


@pytest.fixture
def task(monkeypatch):
    """A kind of job whose work each test supplies."""
    task = SimpleNamespace(ran=[], cleaned=[])
    task.run = lambda job, progress: task.ran.append(job.arguments)
    monkeypatch.setitem(
        hooks.get("task"), "test", jobs.Task("test", "Test", jobs.MEDIA, clean_up=task.cleaned.append)
    )
    monkeypatch.setitem(hooks.get("run_job"), "test", lambda *given: task.run(*given))
    return task


def drain_in_thread(_=None):
    runner.drain()
    connection.close()


def test_workers_that_race_run_each_job_once(task):
    for number in [*range(20), 19]:
        jobs.enqueue("test", number=number)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(drain_in_thread, range(4)))
    assert sorted(arguments["number"] for arguments in task.ran) == list(range(20))


@pytest.mark.parametrize(
    ("error", "reason"),
    [
        (UserError("No face."), "No face."),
        (OSError(errno.ENOSPC, ""), "disk is full"),
        (KeyError(1), "KeyError"),
    ],
)
def test_a_job_fails_with_its_reason_and_is_cleaned_up(task, error, reason):
    def fail(job, progress):
        raise error

    task.run = fail
    with pytest.raises(UserError, match=reason):
        runner.run_now(jobs.enqueue("test"))
    assert len(task.cleaned) == 1


@pytest.mark.parametrize(("attempt", "state"), [(1, "done"), (runner.MAX_ATTEMPTS, "failed")])
def test_the_job_of_a_dead_worker_is_run_again_but_not_for_ever(task, attempt, state):
    jobs.enqueue("test")
    Job.objects.update(state="running", attempt=attempt, heartbeat_at=timezone.now() - timedelta(hours=1))
    runner.requeue_stale()
    runner.drain()
    assert Job.objects.get().state == state


def test_a_job_that_can_resume_lets_a_more_urgent_one_go_first(task, monkeypatch):
    monkeypatch.setitem(hooks.get("task"), "test", jobs.Task("test", "Test", jobs.MEDIA, resumes=True))
    monkeypatch.setattr(runner, "BEAT_SECONDS", 0.02)

    def work(job, progress):
        task.ran.append(job.arguments["name"])
        if task.ran == ["long"]:
            urgent = jobs.enqueue("test", name="urgent", delay=-5)
            Job.objects.filter(pk=urgent.pk).update(priority=1)
            wait_until(lambda: progress(0, "Working"), 10)

    task.run = work
    jobs.enqueue("test", name="long")
    runner.drain()
    assert task.ran == ["long", "urgent", "long"]
    assert (list(Job.objects.values_list("state", "attempt")), task.cleaned) == ([("done", 1)] * 2, [])


def test_a_running_job_shows_its_progress_and_stops_when_cancelled(task):
    def work(job, progress):
        for _ in range(3000):
            progress(0.5, "Half way")
            time.sleep(0.01)
        task.ran.append("to the end")

    task.run = work
    jobs.enqueue("test")
    with ThreadPoolExecutor() as pool:
        pool.submit(drain_in_thread)
        jobs.cancel(wait_until(Job.objects.filter(progress=0.5, message="Half way").first))
    assert (Job.objects.get().state, task.ran) == ("cancelled", [])


def test_a_job_that_slept_with_the_laptop_is_not_started_again(task):
    awake = Event()
    task.run = lambda job, progress: awake.wait(30)
    jobs.enqueue("test")
    with ThreadPoolExecutor() as pool:
        pool.submit(drain_in_thread)
        wait_until(Job.objects.filter(state="running").exists)
        for _ in range(runner.MAX_ATTEMPTS + 1):
            Job.objects.update(heartbeat_at=timezone.now() - timedelta(hours=8))
            runner.requeue_stale()
        awake.set()
    assert list(Job.objects.values_list("state", "attempt")) == [("done", 1)]
    assert not (settings.HOME / "locks" / f"job-{Job.objects.get().key.hex}").exists()


def test_a_quick_job_does_not_wait_for_long_ones(task, monkeypatch):
    monkeypatch.setitem(hooks.get("task"), "brief", jobs.Task("brief", "Brief", jobs.MEDIA, quick=True))
    monkeypatch.setitem(hooks.get("run_job"), "brief", lambda job, progress: None)
    jobs.enqueue("brief")
    assert runner.workers_for(jobs.MEDIA) == 0
    jobs.enqueue("test")
    assert runner.workers_for(jobs.MEDIA) == 1
    runner.drain([jobs.QUICK])
    assert dict(Job.objects.values_list("kind", "state")) == {"brief": "done", "test": "waiting"}
