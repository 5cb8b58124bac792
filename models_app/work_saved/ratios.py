"""Ratios of sums over codings, such as minutes of work for a minute of video, and comparisons of two."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

# With fewer codings on either side, the spread is too poorly known for an interval.
MIN_FOR_INTERVAL = 5


class Ratio(NamedTuple):
    value: float
    error: float
    codings: int


@dataclass(frozen=True)
class Estimate:
    """`low` and `high` bound a 95% interval. They are None with too few codings, or no spread."""

    value: float
    low: float | None
    high: float | None


def ratio_of_sums(tops: np.ndarray, bottoms: np.ndarray) -> Ratio | None:
    """Its standard error is the delta method's: sqrt(n / (n-1) x sum((y - r x)^2)) / sum(x)."""
    tops, bottoms = tops[bottoms > 0], bottoms[bottoms > 0]
    if not (count := len(bottoms)):
        return None
    value = tops.sum() / bottoms.sum()
    squares = ((tops - value * bottoms) ** 2).sum() * count / max(count - 1, 1)
    return Ratio(float(value), float(math.sqrt(squares) / bottoms.sum()), count)


def difference(one: Ratio | None, other: Ratio | None) -> Estimate | None:
    if not one or not other:
        return None
    value, error = one.value - other.value, math.hypot(one.error, other.error)
    fewest = min(one.codings, other.codings)
    if fewest < MIN_FOR_INTERVAL:
        return Estimate(value, None, None)
    from scipy.special import stdtrit

    reach = error * float(stdtrit(fewest - 1, 0.975))
    return Estimate(value, value - reach, value + reach)


def share_saved(cost: Ratio | None, usual: Ratio | None) -> Estimate | None:
    """1 - cost / usual. The interval is taken on the logarithm, so that it never passes 100%."""
    if cost and usual and usual.value and not cost.value:
        return Estimate(1, None, None)
    logs = difference(_log(cost), _log(usual))
    if logs is None:
        return None
    if logs.low is None or logs.high is None:
        return Estimate(-math.expm1(logs.value), None, None)
    return Estimate(-math.expm1(logs.value), -math.expm1(logs.high), -math.expm1(logs.low))


def _log(ratio: Ratio | None) -> Ratio | None:
    if not ratio or not ratio.value:
        return None
    return Ratio(math.log(ratio.value), ratio.error / ratio.value, ratio.codings)
