"""How well two sets of summary scores agree."""

from typing import NamedTuple

import numpy as np

from annotation.domain.agreement.statistics import defined, icc, rating_moments
from annotation.domain.results.scores import DECIMALS

MIN_TARGETS = 3


class Agreement(NamedTuple):
    """`absolute` is ICC(2,1), with its 95% interval from `low` to `high`. `consistency` is ICC(3,1)."""

    targets: int
    absolute: float | None = None
    low: float | None = None
    high: float | None = None
    consistency: float | None = None


def agreement_of(ratings: np.ndarray) -> Agreement:
    """A row for each target and a column for each rater. A target with a missing score is left out."""
    ratings = ratings[~np.isnan(ratings).any(axis=1)]
    if len(ratings) < MIN_TARGETS or not np.ptp(ratings, axis=0).any():
        return Agreement(len(ratings))
    if not np.ptp(ratings, axis=1).any():
        return Agreement(len(ratings), absolute=1.0, consistency=1.0)
    ratings = ratings - ratings.mean()
    consistency, absolute = icc(rating_moments(ratings).sum(axis=0))
    low, high = _interval(ratings, float(absolute))
    return Agreement(
        len(ratings), *(defined(np.round(x, DECIMALS) + 0) for x in (absolute, low, high, consistency))
    )


def _interval(ratings: np.ndarray, estimate: float) -> tuple[float, float]:
    """Shrout and Fleiss (1979), with Satterthwaite's degrees of freedom. `ratings` have a mean of 0."""
    from scipy.special import fdtri

    n, k = ratings.shape
    targets, raters = ratings.mean(axis=1, keepdims=True), ratings.mean(axis=0)
    bms, jms = k * (targets**2).sum() / (n - 1), n * (raters**2).sum() / (k - 1)
    ems = ((ratings - targets - raters) ** 2).sum() / ((n - 1) * (k - 1))
    a, b = k * estimate * jms, (n * (1 + (k - 1) * estimate) - k * estimate) * ems
    with np.errstate(all="ignore"):
        freedom = (a + b) ** 2 / (a**2 / (k - 1) + b**2 / ((n - 1) * (k - 1)))
        below, above = fdtri(n - 1, freedom, 0.975), fdtri(freedom, n - 1, 0.975)
        noise = k * jms + (k * n - k - n) * ems
        low = n * (bms - below * ems) / (below * noise + n * bms)
        high = n * (above * bms - ems) / (noise + n * above * bms)
    return (low, high) if np.isfinite([low, high]).all() else (np.nan, np.nan)
