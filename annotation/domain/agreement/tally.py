"""The sums that every statistic is made from, for each pair of codings and each AU."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from annotation.domain.agreement import events as matching
from annotation.domain.agreement.events import Events
from annotation.domain.agreement.statistics import rating_moments
from annotation.domain.agreement.sweep import (
    FIRST_ONLY,
    MARKED,
    OUTCOMES,
    SECOND_ONLY,
    Pair,
    Stretches,
    sweep,
)

TOLERANCES = {"1/30": 1 / 30, "1/6": 1 / 6, "1/3": 1 / 3, "1/2": 1 / 2}
# One frame at 29.97 frames/s, or in a file that rounds times to milliseconds, still counts as 1/30 s.
_SLACK = 0.001
# Batches this small stay in the processor's cache.
_BATCH_BYTES = 300_000
_INTENSITY_PAIRS = np.array([(first, second) for first in range(1, 6) for second in range(1, 6)])


@dataclass(frozen=True)
class Tally:
    aus: tuple[str, ...]
    # These have the axes pair and AU first.
    frames: np.ndarray  # by outcome: the four counts, then left out as uncoded and as unscorable
    forgiven: np.ndarray  # by tolerance, then first only and second only: frames at a close boundary
    intensity: np.ndarray  # summed `rating_moments` of the frames that both graded
    events: np.ndarray  # the first coder's, the second's, matched
    errors: np.ndarray  # summed seconds, second minus first: onset, offset, then both without their sign
    # Summed over all pairs.
    facial_events: int
    index_sum: float
    confused: np.ndarray  # times that an event only the first marked (row) met one only the second marked

    @property
    def counts(self) -> np.ndarray:
        return self.frames[..., :4]


def tally(pairs: Iterable[Pair], aus: Sequence[str]) -> Tally:
    """Takes at least one pair and one AU. Pairs are read a few at a time, so they may be a generator."""
    return joined([_Batch(batch, aus).tally() for batch in _batches(pairs, len(aus))])


def joined(tallies: Sequence[Tally]) -> Tally:
    """The tally of all their pairs, in this order."""
    aus, *by_pair, facial_events, index_sum, confused = zip(*(vars(t).values() for t in tallies), strict=True)
    frames, forgiven, intensity, events, errors = map(np.concatenate, by_pair)
    totals = sum(facial_events), sum(index_sum), np.sum(confused, axis=0)
    return Tally(aus[0], frames, forgiven, intensity, events, errors, *totals)


def _batches(pairs: Iterable[Pair], au_count: int) -> Iterator[list[Pair]]:
    batch, size = [], 0
    for pair in pairs:
        batch.append(pair)
        size += len(pair.first.packed) + len(pair.second.packed) + 16 * au_count + pair.clock.frame_count
        if size > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


class _Batch:
    def __init__(self, pairs: list[Pair], aus: Sequence[str]) -> None:
        self.aus, self.au_count, self.lane_count = tuple(aus), len(aus), len(pairs) * len(aus)
        self.graded = sweep(pairs, aus)
        self.joined = self.graded.by_outcome()
        # The clips end to end: `place` counts frames along them, whatever the AU.
        clip_starts = np.cumsum([0, *(len(pair.clock.edges) for pair in pairs[:-1])])
        self.place = np.repeat(clip_starts, len(aus))[self.joined.lane] + self.joined.frame
        self.seconds = np.concatenate([pair.clock.edges for pair in pairs])[self.place]
        self.boundary = self.joined.at_boundary()

    def tally(self) -> Tally:
        first, second = (matching.events_of(self.joined, alone) for alone in (FIRST_ONLY, SECOND_ONLY))
        mine, theirs = matching.match(self.joined, first, second)
        events = np.column_stack([self._by_lane(self.joined.lane[e.start]) for e in (first, second, mine)])
        starts, afters = (self.place[np.append(*ends)] for ends in zip(first, second, strict=True))
        indices = matching.facs_indices(starts, afters, self.place[mine.start])
        by_lane = self._frames(), self._forgiven(), self._intensity(), events, self._errors(mine, theirs)
        frames, forgiven, intensity, events, errors = (
            sums.reshape(-1, self.au_count, *sums.shape[1:]) for sums in by_lane
        )
        totals = len(indices), float(indices.sum()), self._confused()
        return Tally(self.aus, frames, forgiven, intensity, events, errors, *totals)

    def _by_lane(self, lanes: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(lanes, weights, self.lane_count)

    def _frames_by(
        self, stretches: Stretches, which: np.ndarray, kinds: np.ndarray, width: int
    ) -> np.ndarray:
        lengths = stretches.frame[which + 1] - stretches.frame[which]
        cells = stretches.lane[which] * width + kinds
        return np.bincount(cells, lengths, self.lane_count * width).reshape(-1, width)

    def _frames(self) -> np.ndarray:
        cells = self.joined.lane * OUTCOMES + self.joined.outcome
        frames = np.bincount(cells[:-1], np.diff(self.joined.frame), self.lane_count * OUTCOMES)
        return frames.reshape(-1, OUTCOMES)[:, :-1].astype(np.int64)

    def _forgiven(self) -> np.ndarray:
        which = np.flatnonzero(self.boundary)
        seconds = self.seconds[which + 1] - self.seconds[which]
        exceeded = sum((seconds > limit + _SLACK).view(np.uint8) for limit in TOLERANCES.values())
        kinds = 2 * exceeded + (self.joined.outcome[which] == SECOND_ONLY)
        frames = self._frames_by(self.joined, which, kinds, 2 * len(TOLERANCES) + 2)
        return frames.reshape(self.lane_count, -1, 2)[:, :-1].cumsum(1)

    def _intensity(self) -> np.ndarray:
        first, second = self.graded.first, self.graded.second
        which = np.flatnonzero((first > MARKED) & (second > MARKED))
        kinds = (first[which] - MARKED - 1) * 5 + second[which] - MARKED - 1
        return self._frames_by(self.graded, which, kinds, 25) @ rating_moments(_INTENSITY_PAIRS)

    def _errors(self, mine: Events, theirs: Events) -> np.ndarray:
        signed = [self.seconds[late] - self.seconds[early] for early, late in zip(mine, theirs, strict=True)]
        lanes = self.joined.lane[mine.start]
        return np.column_stack([self._by_lane(lanes, error) for error in (*signed, *map(np.abs, signed))])

    def _confused(self) -> np.ndarray:
        lone = [
            np.flatnonzero((self.joined.outcome == o) & ~self.boundary) for o in (FIRST_ONLY, SECOND_ONLY)
        ]
        met = matching.overlapping(*(np.column_stack([self.place[i], self.place[i + 1]]) for i in lone))
        row, column = (self.joined.lane[i[hits]] % self.au_count for i, hits in zip(lone, met, strict=True))
        return np.bincount(row * self.au_count + column, minlength=self.au_count**2).reshape(
            self.au_count, -1
        )
