"""How long work says where it is."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Takes the share done, 0 to 1, and a few words on the step. It raises when the work is cancelled."""


def quiet(done: float, step: str) -> None:
    """For callers that show no progress."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """Progress for a step that takes up `start` to `end` of the whole."""
    return lambda done, step: progress(start + done * (end - start), step)
