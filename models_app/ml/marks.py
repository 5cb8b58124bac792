"""An estimate of editing work: how many marks it takes to turn suggestions into the reference labels."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from annotation.domain.clock import FrameClock
from annotation.domain.runs import runs_of

# A suggested boundary this close to the right one is left as it is. The excess absorbs rounded timestamps.
TOLERANCE_SECONDS = 0.040 + 1e-3
MARKS_TO_JUDGE_BY = 20
# Suggestions can seem to save up to this by luck, landing near a boundary now and then.
SAVED_BY_LUCK = 0.2
# Nobody places the slow onset of a frown within 40 ms. Suggestions with this F1 still show where to look.
MIN_USEFUL_F1 = 0.4


class Marks(NamedTuple):
    from_nothing: int
    correcting: int

    @property
    def saved(self) -> float | None:
        return 1 - self.correcting / self.from_nothing if self.from_nothing else None

    @property
    def in_vain(self) -> bool:
        """Correcting is hardly less work than coding, or more, and there is enough of it to judge by."""
        return self.correcting >= max((1 - SAVED_BY_LUCK) * self.from_nothing, MARKS_TO_JUDGE_BY)


def telling(marks: Mapping[str, Marks], f1: Mapping[str, float | None]) -> dict[str, Marks]:
    """Without the AUs whose marks would condemn suggestions that do find the events."""
    return {au: own for au, own in marks.items() if not own.in_vain or (f1[au] or 0) < MIN_USEFUL_F1}


def count_marks(reference: np.ndarray, suggested: np.ndarray, clock: FrameClock) -> Marks:
    """`reference` is one AU's `Labels.frames`; `suggested` is true where the AU is suggested.

    Coding from nothing takes two marks an event. Correcting takes one for each onset or offset with no
    suggested one near it, one for each suggestion that touches no event, and one for each gap in an event.
    A frame that was scored without its neighbours shows no onset or offset, and takes no marks.
    """
    scored = np.pad(reference >= 0, 1)
    reference = np.where(scored[:-2] | scored[2:], reference, -1)
    wanted, offered = runs_of(reference > 0).T, runs_of(suggested & (reference >= 0)).T
    moved = sum(_unmatched(clock.edges[wanted[end]], clock.edges[offered[end]]) for end in (0, 1))
    spurious = np.count_nonzero(_overlaps(offered, wanted) == 0)
    gaps = np.maximum(_overlaps(wanted, offered) - 1, 0).sum()
    return Marks(2 * wanted.shape[1], int(moved + spurious + gaps))


def _overlaps(runs: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.searchsorted(others[0], runs[1]) - np.searchsorted(others[1], runs[0], "right")


def _unmatched(wanted: np.ndarray, offered: np.ndarray) -> int:
    """How many wanted times are left when each takes the first free offered time near it."""
    firsts = np.searchsorted(offered, wanted - TOLERANCE_SECONDS).tolist()
    afters = np.searchsorted(offered, wanted + TOLERANCE_SECONDS).tolist()
    missed = free = 0
    for first, after in zip(firsts, afters, strict=True):
        free = max(free, first)
        if free < after:
            free += 1
        else:
            missed += 1
    return missed
