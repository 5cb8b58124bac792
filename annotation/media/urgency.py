"""Letting the frame that a coder waits for go before those that are only fetched ahead."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

# For each frame. A jump that takes longer decodes from a far key frame, and is not worth holding others up.
_MAX_WAIT_SECONDS = 0.05

_changed = threading.Condition()
_urgent: list[None] = []


@contextmanager
def urgently() -> Iterator[None]:
    _urgent.append(None)
    try:
        yield
    finally:
        with _changed:
            _urgent.pop()
            _changed.notify_all()


def give_way() -> None:
    with _changed:
        _changed.wait_for(lambda: not _urgent, _MAX_WAIT_SECONDS)
