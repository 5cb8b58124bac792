"""How often an AU occurs while people speak, and while they are silent."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from annotation.domain.clock import FrameClock
from annotation.domain.labels import Labels, Span, spans_of
from models_app.ml.speech_activity.lane import without_pauses

# An AU leans to one side when it takes up this many times as much of that side's time.
LEANING = 2
MIN_INTERVALS = 5


class OccurrenceCounts(NamedTuple):
    """Of the intervals and the seconds in which an AU was scored, those in which it was present."""

    intervals: int
    intervals_with: int
    seconds: float
    seconds_with: float

    @property
    def share_of_intervals(self) -> float | None:
        return self.intervals_with / self.intervals if self.intervals else None

    @property
    def share_of_time(self) -> float | None:
        return self.seconds_with / self.seconds if self.seconds else None


class Occurrence(NamedTuple):
    au: str
    speaking: OccurrenceCounts
    silent: OccurrenceCounts

    @classmethod
    def of(cls, au: str, counts: Sequence[Sequence[float]]) -> "Occurrence":
        """From one AU's row of `count_clip`, or a sum of them."""
        return cls(au, *(OccurrenceCounts(round(side[0]), round(side[1]), *side[2:]) for side in counts))

    @property
    def verdict(self) -> str:
        speaking, silent = self.speaking.share_of_time, self.silent.share_of_time
        if speaking is None and silent is None:
            return "not scored"
        if speaking is None or silent is None:
            return f"not scored in {'speech' if speaking is None else 'silence'}"
        if self.speaking.intervals_with + self.silent.intervals_with < MIN_INTERVALS:
            return "too rare to say"
        if speaking >= LEANING * silent:
            return "mostly in speech"
        return "mostly in silence" if silent >= LEANING * speaking else "in both"


def count_clip(aus: Sequence[str], labels: Labels, speaking: np.ndarray, clock: FrameClock) -> np.ndarray:
    """AUs, by speaking then silent, by the fields of `Tally`.

    `speaking` is 1 in speech, 0 in silence, and -1 in frames that count as neither.
    """
    values = np.array([labels.frames(au) for au in aus]).reshape(len(aus), clock.frame_count)
    running = np.zeros((2, len(aus), len(clock.edges)))
    np.cumsum(np.diff(clock.edges) * [values >= 0, values > 0], axis=2, out=running[..., 1:])
    spoken = without_pauses(speaking > 0, clock)
    return np.stack([_tallies(running, spans_of(side)) for side in (spoken, ~spoken & (speaking == 0))], 1)


def _tallies(running: np.ndarray, intervals: list[Span]) -> np.ndarray:
    first, last = np.array(intervals, int).reshape(-1, 2).T
    seconds = running[..., last + 1] - running[..., first]
    return np.concatenate([np.count_nonzero(seconds, axis=2), seconds.sum(axis=2)]).T
