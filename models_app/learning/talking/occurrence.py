"""How often an AU occurs while people speak, and while they are silent."""

from dataclasses import dataclass, field

import numpy as np

from annotation.domain.clock import FrameClock
from annotation.domain.labels import Labels, Span, spans_of
from models_app.learning.talking.lane import utterances

# An AU leans to one side when it takes up this many times as much of that side's time.
LEANING = 2
FEWEST_INTERVALS = 5


@dataclass
class Tally:
    """Of the intervals and the seconds in which an AU was scored, those in which it was present."""

    intervals: int = 0
    intervals_with: int = 0
    seconds: float = 0
    seconds_with: float = 0

    @property
    def share_of_intervals(self) -> float | None:
        return self.intervals_with / self.intervals if self.intervals else None

    @property
    def share_of_time(self) -> float | None:
        return self.seconds_with / self.seconds if self.seconds else None

    def count(self, values: np.ndarray, spans: list[Span], clock: FrameClock) -> None:
        """Add these intervals of a clip, given the AU's `Labels.frames`."""
        first, last = np.array(spans, int).reshape(-1, 2).T
        totals = np.zeros((2, len(clock.edges)))
        np.cumsum(np.diff(clock.edges) * [values >= 0, values > 0], axis=1, out=totals[:, 1:])
        scored, present = totals[:, last + 1] - totals[:, first]
        self.intervals += int(np.count_nonzero(scored))
        self.intervals_with += int(np.count_nonzero(present))
        self.seconds += float(scored.sum())
        self.seconds_with += float(present.sum())


@dataclass
class Occurrence:
    au: str
    speaking: Tally = field(default_factory=Tally)
    silent: Tally = field(default_factory=Tally)

    @property
    def verdict(self) -> str:
        speaking, silent = self.speaking.share_of_time, self.silent.share_of_time
        if speaking is None and silent is None:
            return "not scored"
        if speaking is None or silent is None:
            return f"not scored in {'speech' if speaking is None else 'silence'}"
        if self.speaking.intervals_with + self.silent.intervals_with < FEWEST_INTERVALS:
            return "too rare to say"
        if speaking >= LEANING * silent:
            return "mostly in speech"
        return "mostly in silence" if silent >= LEANING * speaking else "in both"


def count_clip(
    occurrences: list[Occurrence], labels: Labels, speaking: np.ndarray, clock: FrameClock
) -> None:
    """`speaking` is 1 in speech, 0 in silence, and -1 in frames that count as neither."""
    spoken = utterances(speaking > 0, clock)
    silent = speaking == 0
    for first, last in spoken:
        silent[first : last + 1] = False
    pauses = spans_of(silent)
    for occurrence in occurrences:
        values = labels.frames(occurrence.au)
        occurrence.speaking.count(values, spoken, clock)
        occurrence.silent.count(values, pauses, clock)
