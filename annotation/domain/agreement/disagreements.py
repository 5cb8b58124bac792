"""Where two codings of one clip differ, and in what way."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from annotation.domain.agreement.sweep import (
    BOTH,
    FIRST_ONLY,
    LEFT_UNSCORABLE,
    MARKED,
    SECOND_ONLY,
    Pair,
    Stretches,
    runs,
    sweep,
)

MISSED, EXTRA, BOUNDARY, INTENSITY, SIDE, VISIBILITY = KINDS = (
    "missed",  # an event that only the first coder marked
    "extra",  # an event that only the second marked
    "boundary",  # frames by which events that overlap differ
    "intensity",
    "side",
    "unscorable",  # one coder scored frames that the other found unscorable
)


class Disagreement(NamedTuple):
    au: str
    onset: int
    offset: int
    kind: str


def disagreements(pair: Pair, aus: Sequence[str]) -> list[Disagreement]:
    """In time order. Frames that either coder left uncoded hold none."""
    graded, sided = sweep([pair], aus), sweep([pair], aus, graded_by="side")
    joined = graded.by_outcome()
    boundary = joined.at_boundary()
    differs = graded.first != graded.second
    found = [
        *_each(joined, (joined.outcome == FIRST_ONLY) & ~boundary, aus, MISSED),
        *_each(joined, (joined.outcome == SECOND_ONLY) & ~boundary, aus, EXTRA),
        *_each(joined, boundary, aus, BOUNDARY),
        *_joined(graded, differs & (graded.first > MARKED) & (graded.second > MARKED), aus, INTENSITY),
        *_joined(sided, (sided.outcome == BOTH) & (sided.first != sided.second), aus, SIDE),
        *_joined(graded, differs & (graded.outcome == LEFT_UNSCORABLE), aus, VISIBILITY),
    ]
    return sorted(found, key=lambda item: (item.onset, aus.index(item.au)))


def _each(stretches: Stretches, flags: np.ndarray, aus: Sequence[str], kind: str) -> list[Disagreement]:
    starts = np.flatnonzero(flags)
    return _between(stretches, (starts, starts + 1), aus, kind)


def _joined(stretches: Stretches, flags: np.ndarray, aus: Sequence[str], kind: str) -> list[Disagreement]:
    return _between(stretches, runs(flags), aus, kind)


def _between(
    stretches: Stretches, ends: tuple[np.ndarray, np.ndarray], aus: Sequence[str], kind: str
) -> list[Disagreement]:
    starts, afters = ends
    rows = np.column_stack([stretches.lane[starts], stretches.frame[starts], stretches.frame[afters] - 1])
    return [Disagreement(aus[lane], onset, offset, kind) for lane, onset, offset in rows.tolist()]
