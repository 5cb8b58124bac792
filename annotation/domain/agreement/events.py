"""Agreement on whole events: matching within an AU, the FACS index, and AUs taken for each other."""

from typing import NamedTuple

import numpy as np

from annotation.domain.agreement.sweep import BOTH, Stretches
from annotation.domain.runs import runs_of


class Events(NamedTuple):
    """One coder's events within the frames that both scored, as indices of stretches."""

    start: np.ndarray
    after: np.ndarray

    def take(self, which: np.ndarray) -> "Events":
        return Events(self.start[which], self.after[which])


def events_of(stretches: Stretches, alone: int) -> Events:
    return Events(*runs_of((stretches.outcome == BOTH) | (stretches.outcome == alone)).T)


def match(stretches: Stretches, first: Events, second: Events) -> tuple[Events, Events]:
    """Pair overlapping events one to one: the longest overlap first, and of equal ones the earliest."""
    shared = np.flatnonzero(stretches.outcome == BOTH)
    mine, theirs = (_containing(events, len(stretches.outcome))[shared] for events in (first, second))
    follows_rival = (np.diff(mine, prepend=-1) == 0) | (np.diff(theirs, prepend=-1) == 0)
    kept = ~(follows_rival | np.roll(follows_rival, -1))
    contested = np.flatnonzero(~kept)
    overlaps = stretches.frame[shared[contested] + 1] - stretches.frame[shared[contested]]
    contested = contested[np.argsort(-overlaps, kind="stable")]
    kept[contested[_first_come(mine[contested].tolist(), theirs[contested].tolist())]] = True
    return first.take(mine[kept]), second.take(theirs[kept])


def _containing(events: Events, stretch_count: int) -> np.ndarray:
    """For each stretch, the last event to have started."""
    started = np.zeros(stretch_count, np.int32)
    started[events.start] = 1
    return np.cumsum(started, dtype=np.int32) - 1


def _first_come(mine: list[int], theirs: list[int]) -> list[int]:
    used_mine, used_theirs, kept = set(), set(), []
    for index, (one, other) in enumerate(zip(mine, theirs, strict=True)):
        if one not in used_mine and other not in used_theirs:
            used_mine.add(one)
            used_theirs.add(other)
            kept.append(index)
    return kept


def facs_indices(starts: np.ndarray, afters: np.ndarray, agreed: np.ndarray) -> np.ndarray:
    """The index of each facial event: 2 x AUs agreed / all AUs scored by the two.

    A facial event lasts while either coder marks any AU. The arguments are frames: where every AU event of
    both coders starts and has ended, and one within each matched pair.
    """
    starts, afters = np.sort(starts), np.sort(afters)
    opens = np.flatnonzero(starts > np.append(-1, afters)[:-1])
    scored = np.diff(opens, append=len(starts))
    matched = np.diff(np.searchsorted(np.sort(agreed), starts[opens]), append=len(agreed))
    return 2 * matched / scored


def overlapping(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The indices of every two spans that overlap, one from each array of (start, after) rows."""
    early_first, late_second = _starting_within(first, second, delay=0)
    # The delay keeps spans that start together from being found twice.
    early_second, late_first = _starting_within(second, first, delay=1)
    return np.append(early_first, late_first), np.append(late_second, early_second)


def _starting_within(outer: np.ndarray, inner: np.ndarray, delay: int) -> tuple[np.ndarray, np.ndarray]:
    order = np.argsort(inner[:, 0])
    starts = inner[order, 0]
    low = np.searchsorted(starts, outer[:, 0] + delay)
    sizes = np.searchsorted(starts, outer[:, 1]) - low
    within = np.arange(sizes.sum()) + np.repeat(low - np.cumsum(sizes) + sizes, sizes)
    return np.repeat(np.arange(len(outer)), sizes), order[within]
