"""Discrete AdaBoost on stumps, for many two-class problems on the same frames at once.

It chooses the stumps that scikit-learn's `AdaBoostClassifier` does. The speed comes from sorting each
feature once: a round is then a sparse product that sums the weights between neighbouring thresholds.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from scipy import sparse

from annotation.domain.progress import Progress, quiet

# A feature with more distinct values than this is cut at its quantiles.
MAX_CUTS = 63
VALUES_A_BLOCK = 1_000_000
# Weights are summed as integers, each class in its own half of 64 bits, so one pass serves both.
HALF, WHOLE_WEIGHT = 32, 2**30
LEAST_ERROR = 1e-6


class Stumps(NamedTuple):
    """Each array is rounds by problems. A stump votes `above` when its feature exceeds its threshold."""

    features: np.ndarray
    thresholds: np.ndarray
    below: np.ndarray
    above: np.ndarray

    def margins(self, values: np.ndarray) -> np.ndarray:
        """Frames by problems, above 0 for present. A stump abstains on NaN; NaN where all of them do."""
        chosen = values[:, self.features]
        votes = np.where(chosen > self.thresholds, self.above, self.below) * ~np.isnan(chosen)
        return np.where(votes.any(axis=1), votes.sum(axis=1), np.nan)


class _Block(NamedTuple):
    """Every candidate cut of a few features. A row of `bins` marks the frames from a cut to the next."""

    features: np.ndarray
    thresholds: np.ndarray
    bins: sparse.csr_array
    last_bins: np.ndarray


def balanced(targets: np.ndarray) -> np.ndarray:
    """Signed starting weights that count both classes alike: + present, - absent, 0 not scored."""
    present, absent = targets == 1, targets == 0
    return present / np.maximum(present.sum(axis=0), 1) - absent / np.maximum(absent.sum(axis=0), 1)


def boost(
    parts: Sequence[np.ndarray], weights: np.ndarray, rounds: int, progress: Progress = quiet
) -> Stumps:
    """`parts` are the feature sets to join, frames by features; `weights` are frames by problems."""
    table = _SortedTable(parts)
    stumps = []
    for done in range(rounds):
        progress(done / rounds, "Boosting")
        stump, weights = _round(table, weights)
        stumps.append(stump)
    return Stumps(*map(np.array, zip(*stumps, strict=True)))


def select_features(
    values: np.ndarray, weights: np.ndarray, count: int, samples: int, seed: int, progress: Progress = quiet
) -> np.ndarray:
    """`count` distinct features for each problem, boosting on each of `samples` random shares in turn."""
    shares = np.array_split(np.random.default_rng(seed).permutation(values.shape[1]), samples)
    chosen = []
    for done, share in enumerate(map(np.sort, shares)):
        progress(done / samples, "Choosing features")
        table = _SortedTable([values.take(share, axis=1)])
        unused = np.ones((weights.shape[1], len(share)), bool)
        for _ in range(count // samples):
            stump, weights = _round(table, weights, unused)
            unused[np.arange(len(unused)), stump.features] = False
            chosen.append(share[stump.features])
    return np.array(chosen)


class _SortedTable:
    def __init__(self, parts: Sequence[np.ndarray]) -> None:
        self.columns = [column for values in parts for column in values.T]
        frames = len(parts[0])
        width = max(1, VALUES_A_BLOCK // frames)
        ones = np.ones(width * frames, np.int64)
        firsts = np.cumsum([0, *(values.shape[1] for values in parts)])
        blocks = (
            _sort_block(np.ascontiguousarray(values[:, start : start + width].T), first + start, ones)
            for first, values in zip(firsts, parts, strict=False)
            for start in range(0, values.shape[1], width)
        )
        self.blocks = [block for block in blocks if len(block.features)]

    def purest_cuts(self, weights: np.ndarray, allowed: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        """Each problem's feature and threshold of least Gini impurity."""
        units = np.rint(np.abs(weights) * WHOLE_WEIGHT).astype(np.int64)
        packed = np.ascontiguousarray(np.where(weights > 0, units << HALF, units).T)
        totals = packed.sum(axis=1, keepdims=True)
        best, features, thresholds = np.zeros(len(packed)), np.zeros(len(packed), int), np.zeros(len(packed))
        for block in self.blocks:
            # The running sum may wrap round; differences of it are exact all the same.
            running = np.array([block.bins @ row for row in packed])
            above = running.copy()
            running.cumsum(axis=1, out=running)
            above += running.take(block.last_bins, axis=1) - running
            purity = _purity(above) + _purity(totals - above)
            if allowed is not None:
                purity *= allowed[:, block.features]
            better = purity.max(axis=1) > best
            cuts = purity[better].argmax(axis=1)
            best[better] = purity[better, cuts]
            features[better], thresholds[better] = block.features[cuts], block.thresholds[cuts]
        return features, thresholds


def _sort_block(values: np.ndarray, first_feature: int, ones: np.ndarray) -> _Block:
    """`values` are features by frames. Frames below a first cut, as most are in a histogram, cost nothing."""
    frames = values.shape[1]
    # Stable means radix for bytes, which is the fastest there and the slowest for floats.
    kind: Literal["stable"] | None = "stable" if values.itemsize == 1 else None
    order, ordered = values.argsort(kind=kind).astype(np.int32), np.sort(values, kind=kind)
    rows, starts = _cuts(ordered)
    thresholds = (ordered[rows, starts - 1].astype(float) + ordered[rows, starts]) / 2
    members = order[ordered > ordered[:, :1]]
    ends = np.where(np.diff(rows, append=-1) == 0, np.roll(starts, -1), frames)
    bounds = np.append(0, (ends - starts).cumsum()).astype(np.int32)
    bins = sparse.csr_array((ones[: len(members)], members, bounds), shape=(len(rows), frames))
    # All blocks share one array of ones, where SciPy would copy a short part of it.
    bins.data = ones[: len(members)]
    return _Block(first_feature + rows, thresholds, bins, np.searchsorted(rows, rows, "right") - 1)


def _cuts(ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The row of each cut, and the first sorted place above it."""
    count, frames = ordered.shape
    steps = np.flatnonzero(ordered[:, 1:] != ordered[:, :-1])
    row_starts = np.arange(count + 1) * (frames - 1)
    in_row = np.diff(np.searchsorted(steps, row_starts))
    kept = np.append(np.repeat(in_row <= MAX_CUTS, in_row), False)
    quantiles = -(-np.arange(MAX_CUTS + 1) * frames // (MAX_CUTS + 1))
    kept[np.searchsorted(steps, row_starts[:-1][in_row > MAX_CUTS, None] + quantiles)] = True
    rows, places = np.divmod(steps[kept[:-1]], max(1, frames - 1))
    return rows, places + 1


def _purity(packed: np.ndarray) -> np.ndarray:
    """A side's Gini impurity is half of its weight less half of this."""
    present, absent = (packed >> HALF).astype(float), (packed & (1 << HALF) - 1).astype(float)
    return (present - absent) ** 2 / (present + absent + 1)


def _round(
    table: _SortedTable, weights: np.ndarray, allowed: np.ndarray | None = None
) -> tuple[Stumps, np.ndarray]:
    """One stump for each problem, and the weights for the next round."""
    weights = weights / np.maximum(np.abs(weights).sum(axis=0), LEAST_ERROR)
    features, thresholds = table.purest_cuts(weights, allowed)
    is_above = np.transpose([table.columns[feature] for feature in features]) > thresholds
    above, below = (np.sign((weights * side).sum(axis=0)) for side in (is_above, ~is_above))
    agreement = np.sign(weights) * np.where(is_above, above, below)
    error = np.clip((np.abs(weights) * (1 - agreement)).sum(axis=0) / 2, LEAST_ERROR, 0.5)
    say = np.log((1 - error) / error) / 2
    return Stumps(features, thresholds, say * below, say * above), weights * np.exp(-say * agreement)
