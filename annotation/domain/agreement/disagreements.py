"""Where two codings of one clip differ, and in what way."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from annotation.domain.agreement.events import overlapping
from annotation.domain.agreement.sweep import (
    BOTH,
    FIRST_ONLY,
    LEFT_UNSCORABLE,
    MARKED,
    SECOND_ONLY,
    Pair,
    Stretches,
    sweep,
)
from annotation.domain.runs import runs_of

MISSED, EXTRA, BOUNDARY, INTENSITY, SIDE, VISIBILITY = KINDS = (
    "missed",  # an event that only the first coder marked
    "extra",  # an event that only the second marked
    "boundary",  # frames by which events that overlap differ
    "intensity",
    "side",
    "unscorable",  # one coder scored frames that the other found unscorable
)
_ALONE = {FIRST_ONLY: "first", SECOND_ONLY: "second"}


class Disagreement(NamedTuple):
    au: str
    onset: int
    offset: int
    kind: str
    only: str  # "first" or "second" when that coder alone marked the frames


def disagreements(pair: Pair, aus: Sequence[str], cell: str = "all") -> list[Disagreement]:
    """Those behind one of the `CELLS`, in time order. Frames that either coder left uncoded hold none."""
    graded, sided = sweep([pair], aus), sweep([pair], aus, graded_by="side")
    joined = graded.by_outcome()
    boundary = joined.at_boundary()
    differs = graded.first != graded.second
    places = {
        MISSED: (joined, _each((joined.outcome == FIRST_ONLY) & ~boundary)),
        EXTRA: (joined, _each((joined.outcome == SECOND_ONLY) & ~boundary)),
        BOUNDARY: (joined, _each(boundary)),
        INTENSITY: (graded, runs_of(differs & (graded.first > MARKED) & (graded.second > MARKED))),
        SIDE: (sided, runs_of((sided.outcome == BOTH) & (sided.first != sided.second))),
        VISIBILITY: (graded, runs_of(differs & (graded.outcome == LEFT_UNSCORABLE))),
    }
    found = [
        Disagreement(aus[lane], onset, offset, kind, _ALONE.get(outcome, ""))
        for kind, (stretches, ends) in places.items()
        for lane, onset, offset, outcome in _rows(stretches, *ends.T)
    ]
    return sorted(CELLS[cell](found), key=lambda item: (item.onset, aus.index(item.au)))


def _each(flags: np.ndarray) -> np.ndarray:
    return np.add.outer(np.flatnonzero(flags), [0, 1])


def _rows(stretches: Stretches, starts: np.ndarray, afters: np.ndarray) -> list[list[int]]:
    lane, frame = stretches.lane, stretches.frame
    return np.column_stack(
        [lane[starts], frame[starts], frame[afters] - 1, stretches.outcome[starts]]
    ).tolist()


def _confused(found: list[Disagreement]) -> list[Disagreement]:
    sides = [[item for item in found if item.kind == kind] for kind in (MISSED, EXTRA)]
    spans = (np.array([(item.onset, item.offset + 1) for item in side], int).reshape(-1, 2) for side in sides)
    return [side[index] for side, met in zip(sides, overlapping(*spans), strict=True) for index in set(met)]


# What lies behind each kind of figure in a report.
CELLS: dict[str, Callable[[list[Disagreement]], list[Disagreement]]] = {
    "all": list,
    "frames": lambda found: [item for item in found if item.only],
    "first_only": lambda found: [item for item in found if item.only == "first"],
    "second_only": lambda found: [item for item in found if item.only == "second"],
    "events": lambda found: [item for item in found if item.kind in (MISSED, EXTRA)],
    "boundary": lambda found: [item for item in found if item.kind == BOUNDARY],
    "intensity": lambda found: [item for item in found if item.kind == INTENSITY],
    "unscorable": lambda found: [item for item in found if item.kind == VISIBILITY],
    "confused": _confused,
}
