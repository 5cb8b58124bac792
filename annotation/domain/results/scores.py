"""The summary scores of a code: how often, how long, how soon and how strongly it occurs."""

from typing import NamedTuple

import numpy as np

from annotation.domain.agreement.statistics import ratio
from annotation.domain.results.timeline import UNSCORED, Bins, Steps, Times, is_present, merged

MEASURES = ("scorable_s", "events", "rate_per_min", "seconds", "share", "latency_s", "peak", "mean_intensity")
DECIMALS = 6


class Totals(NamedTuple):
    """Arrays with a value for each row of a table. All but `peak` add up when rows are pooled."""

    scorable: np.ndarray
    events: np.ndarray
    seconds: np.ndarray
    latency: np.ndarray
    latencies: np.ndarray  # how many are summed in `latency`
    intensity: np.ndarray  # level times seconds
    averaged: np.ndarray  # the seconds that the mean intensity is taken over
    peak: np.ndarray

    def pooled(self, rows: np.ndarray, count: int) -> "Totals":
        """`rows` says to which of `count` rows each value goes."""
        sums = (np.bincount(rows, values, count) for values in self[:-1])
        return Totals._make([*sums, _peaks(rows, self.peak, count)])

    def scores(self) -> np.ndarray:
        """A column for each of MEASURES, with NaN for what is missing."""
        mean = np.where(self.averaged > 0, ratio(self.intensity, self.averaged), 0)
        rate, share = ratio(60 * self.events, self.scorable), ratio(self.seconds, self.scorable)
        latency = ratio(self.latency, self.latencies)
        table = np.column_stack(
            [self.scorable, self.events, rate, self.seconds, share, latency, self.peak, mean]
        )
        table[self.scorable == 0, 1:] = np.nan
        return table.round(DECIMALS)


def totals_of(steps: Steps, times: Times, bins: Bins, mean_of_all: bool = False) -> Totals:
    """For each bin. An event counts in the bin of its onset.

    The mean intensity is over the time present, or with `mean_of_all` over all that is scorable.
    """
    starts = merged([steps.starts, bins.starts])
    levels, count = steps.at(starts), len(bins.starts)
    rows = np.searchsorted(bins.starts, starts, "right") - 1
    edges = times.edges[starts]
    lengths = np.diff(edges, append=edges[-1:])
    present = is_present(levels)
    onsets = np.flatnonzero(present & np.diff(present, prepend=False))
    firsts = onsets[np.diff(rows[onsets], prepend=-1) != 0]
    scorable = np.bincount(rows, lengths * (levels != UNSCORED), count)
    seconds = np.bincount(rows, lengths * present, count)
    return Totals(
        scorable,
        np.bincount(rows[onsets], minlength=count),
        seconds,
        np.bincount(rows[firsts], edges[firsts] - times.zeros[bins.clips[rows[firsts]]], count),
        np.bincount(rows[firsts], minlength=count),
        np.bincount(rows[present], (lengths * levels)[present], count),
        scorable if mean_of_all else seconds,
        _peaks(rows[present], levels[present], count),
    )


def _peaks(rows: np.ndarray, levels: np.ndarray, count: int) -> np.ndarray:
    peaks = np.zeros(count)
    with np.errstate(invalid="ignore"):
        np.maximum.at(peaks, rows, levels)
    return peaks


class Means(NamedTuple):
    mean: np.ndarray
    error: np.ndarray  # the standard error of the mean
    sizes: np.ndarray


def means_of(values: np.ndarray, groups: np.ndarray, count: int) -> Means:
    """Of each of `count` groups, leaving out missing values."""
    known = ~np.isnan(values)
    values, groups = values[known], groups[known]
    sizes = np.bincount(groups, minlength=count)
    mean = ratio(np.bincount(groups, values, count), sizes)
    squares = np.bincount(groups, (values - mean[groups]) ** 2, count)
    return Means(mean, np.sqrt(ratio(squares, sizes * (sizes - 1))), sizes)
