"""Degrees of truth from 0 to 1, frame by frame, as the methods that need no labels work with them."""

import numpy as np

from annotation.domain.clock import FrameClock
from annotation.domain.labels import spans_of

# A frame whose duration overrules its own evidence gets a probability this far from even.
OVERRULED = 0.05
MAX_BRIDGED_SECONDS = 0.2


def logistic(log_odds: np.ndarray) -> np.ndarray:
    """SciPy's `expit` would add its import to the start of every command."""
    return 0.5 + 0.5 * np.tanh(log_odds / 2)


def falling(values: np.ndarray, start: float, end: float) -> np.ndarray:
    """1 up to `start`, then smoothly down to 0 at `end`."""
    share = np.clip((end - values) / (end - start), 0, 1)
    return share * share * (3 - 2 * share)


def lasting(degree: np.ndarray, shortest: float, clock: FrameClock) -> np.ndarray:
    """Bridge flickers, then drop the events of less than `shortest` seconds."""
    degree = degree.copy()
    for first, last in spans_of(degree < 0.5):
        inside = first > 0 and last + 1 < len(degree) and (degree[[first - 1, last + 1]] >= 0.5).all()
        if inside and _seconds(clock, first, last) < min(shortest, MAX_BRIDGED_SECONDS):
            degree[first : last + 1] = 0.5 + OVERRULED
    for first, last in spans_of(degree >= 0.5):
        if _seconds(clock, first, last) < shortest:
            degree[first : last + 1] = 0.5 - OVERRULED
    return degree


def _seconds(clock: FrameClock, first: int, last: int) -> float:
    start, end = clock.seconds_of(first, last)
    return end - start
