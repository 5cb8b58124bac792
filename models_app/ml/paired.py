"""Whether one method does better than another on the same subjects."""

from collections.abc import Sequence
from math import sqrt
from statistics import fmean, stdev
from typing import NamedTuple

CONFIDENCE = 0.95


class PairedTest(NamedTuple):
    """`low`, `high` and `p` are None with fewer than two subjects, or when the differences do not vary."""

    subjects: int
    better: int
    worse: int
    difference: float
    low: float | None = None
    high: float | None = None
    p: float | None = None


def paired_test(differences: Sequence[float]) -> PairedTest:
    """The two-sided paired t-test, on one difference a subject: t = mean / (s / sqrt(n)).

    Frames are not independent, so the subject is the unit. A rank test would need no normality, but with
    six or seven subjects it could hardly ever reach 0.05.
    """
    # scipy.stats would take a second to import, for these two functions.
    from scipy.special import stdtr, stdtrit

    count, mean = len(differences), fmean(differences)
    counts = count, sum(one > 0 for one in differences), sum(one < 0 for one in differences)
    error = stdev(differences) / sqrt(count) if count > 1 else 0
    if error < 1e-12:
        return PairedTest(*counts, mean)
    reach = error * float(stdtrit(count - 1, (1 + CONFIDENCE) / 2))
    return PairedTest(
        *counts, mean, mean - reach, mean + reach, 2 * float(stdtr(count - 1, -abs(mean) / error))
    )


def holm(ps: Sequence[float | None]) -> list[float | None]:
    """Each p, raised for having been one of several (Holm's step-down method). None is no test."""
    ranked = sorted((p, place) for place, p in enumerate(ps) if p is not None)
    adjusted: list[float | None] = [None] * len(ps)
    highest = 0.0
    for rank, (p, place) in enumerate(ranked):
        adjusted[place] = highest = max(highest, min(1, p * (len(ranked) - rank)))
    return adjusted
