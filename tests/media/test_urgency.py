import os
from types import SimpleNamespace

import pytest

from annotation.media import urgency


@pytest.fixture
def clock(monkeypatch):
    """Its time passes only in sleep."""
    clock = SimpleNamespace(now=1000.0)
    clock.time = clock.monotonic = lambda: clock.now
    clock.sleep = lambda seconds: setattr(clock, "now", clock.now + seconds)
    monkeypatch.setattr(urgency, "time", clock)
    return clock


def jump(cache, clock):
    with urgency.urgently(cache):
        os.utime(cache / "last-jump", (clock.now, clock.now))


def test_a_job_rests_for_a_second_after_a_jump_and_not_otherwise(tmp_path, clock):
    rests = urgency.Rests(tmp_path)
    rests.take()
    assert clock.now == 1000
    jump(tmp_path, clock)
    rests.take()
    rests.take()
    assert clock.now == pytest.approx(1001, abs=0.06)


def test_a_job_works_for_half_of_the_time_however_many_jump(tmp_path, clock):
    rests = urgency.Rests(tmp_path)
    for _ in range(1000):
        jump(tmp_path, clock)
        rests.take()
        clock.now += 0.1
    assert clock.now - 1000 == pytest.approx(100 + 100 + 10, abs=0.2)
