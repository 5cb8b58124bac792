"""Letting the frame that a coder waits for go before stills that are fetched ahead, and before long jobs.

A low priority is not enough for that: on two cores, a job that fills both still doubles the time of a jump.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

# For each frame. A jump that takes longer decodes from a far key frame, and is not worth holding others up.
_MAX_WAIT_SECONDS = 0.05
# One jump often follows another.
_CALM_SECONDS = 1.0
# However many are coding, a job works for half of the time. It can save up this much rest.
_MAX_REST_SECONDS = 10.0
_LOOK_SECONDS = 0.05
_LAST_JUMP = "last-jump"

_changed = threading.Condition()
_urgent: list[None] = []


def ask_jobs_to_rest(cache: Path) -> None:
    with suppress(OSError):
        (cache / _LAST_JUMP).touch()


@contextmanager
def urgently(cache: Path) -> Iterator[None]:
    ask_jobs_to_rest(cache)
    _urgent.append(None)
    try:
        yield
    finally:
        with _changed:
            _urgent.pop()
            _changed.notify_all()


def give_way() -> None:
    """Between the frames of a run, in the server."""
    with _changed:
        _changed.wait_for(lambda: not _urgent, _MAX_WAIT_SECONDS)


class Rests:
    """Those of one job, in any process. Each second of work earns a second of rest."""

    def __init__(self, cache: Path) -> None:
        self._last_jump = cache / _LAST_JUMP
        self._earned, self._working_since = _MAX_REST_SECONDS, time.monotonic()

    def take(self) -> None:
        """Between two steps of the job: wait while a coder is jumping about."""
        self._earned = min(_MAX_REST_SECONDS, self._earned + time.monotonic() - self._working_since)
        while self._earned >= _LOOK_SECONDS and self._is_wanted():
            time.sleep(_LOOK_SECONDS)
            self._earned -= _LOOK_SECONDS
        self._working_since = time.monotonic()

    def _is_wanted(self) -> bool:
        with suppress(OSError):
            return abs(time.time() - self._last_jump.stat().st_mtime) < _CALM_SECONDS
        return False
