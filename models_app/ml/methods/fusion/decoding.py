"""From log-odds to whole events, and the choice of thresholds that leaves a coder least to do."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from annotation.domain import facs
from annotation.domain.clock import FrameClock
from models_app.ml.metrics import ConfusionCounts, pooled, tally

# Thresholds on the log-odds. Missing an event costs two marks and a false one costs one, so the middle of
# the range, which stands when there is nothing to choose by, lies below even odds.
THRESHOLDS = np.linspace(-2.5, 0.5, 13)
# An event, or a gap inside one, must gather this much evidence, in log-odds times seconds.
LEAST_EVIDENCE = (0.02, 0.0, 0.05)
# An AU's own held-out frames count as much as all AUs' together once it has this many events.
EVENTS_TO_TRUST = 100


class OutOfFoldScores(NamedTuple):
    """One AU's log-odds in frames that were held out, with its labels there (negative: not scored)."""

    odds: np.ndarray
    targets: np.ndarray
    clock: FrameClock

    def tally(self, threshold: float, least: float) -> ConfusionCounts:
        return tally(self.targets, events(self.odds - threshold, self.clock, least), self.clock)


def events(odds: np.ndarray, clock: FrameClock, least: float) -> np.ndarray:
    """True within events. Weak gaps are closed, then weak events dropped. NaN is never inside one."""
    evidence = np.nan_to_num(odds * np.diff(clock.edges), nan=-1e6)
    present = evidence > 0
    for state in (False, True):
        starts = np.flatnonzero(np.diff(present, prepend=~present[0]))
        weak = (present[starts] == state) & (np.abs(np.add.reduceat(evidence, starts)) < least)
        weak[[0, -1]] &= state
        present = present ^ np.repeat(weak, np.diff(starts, append=len(present)))
    return present


def without_clashes(aus: Sequence[str], present: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """Frames by AUs. Of two that cannot occur together, the less probable gives way."""
    present = present.copy()
    for pair in facs.EXCLUSIONS:
        if set(pair) <= set(aus):
            columns = np.array([aus.index(au) for au in pair])
            frames = np.flatnonzero(present[:, columns].all(axis=1))
            present[frames, columns[odds[frames][:, columns].argmin(axis=1)]] = False
    return present


def choose_thresholds(out_of_folds: Sequence[OutOfFoldScores]) -> np.ndarray:
    """One for each AU. With few events the best of its own is mostly luck, so it leans on the others'."""
    tallies = [[r.tally(threshold, LEAST_EVIDENCE[0]) for threshold in THRESHOLDS] for r in out_of_folds]
    merit = np.array([[_merit(counts) for counts in row] for row in tallies])
    count = np.array([row[0].events for row in tallies])[:, None]
    enough = count / (count + 10)
    common = (merit * enough).sum(axis=0) / (enough.sum() + 1e-9)
    trust = count / (count + EVENTS_TO_TRUST)
    pull = 0.05 * (THRESHOLDS - THRESHOLDS.mean()) ** 2 / (enough.sum() + 0.1)
    closeness = np.exp(-2 * np.subtract.outer(THRESHOLDS, THRESHOLDS) ** 2)
    smooth = (trust * merit + (1 - trust) * common - pull) @ (closeness / closeness.sum(axis=0))
    return THRESHOLDS[smooth.argmax(axis=1)]


def choose_least_evidence(out_of_folds: Sequence[OutOfFoldScores]) -> float:
    """For log-odds from which the thresholds have been taken."""
    return min(LEAST_EVIDENCE, key=lambda least: pooled(r.tally(0, least) for r in out_of_folds).correcting)


def _merit(counts: ConfusionCounts) -> float:
    return (counts.f1 or 0) + max(counts.marks_saved or 0, -1)
