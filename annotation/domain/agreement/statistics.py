"""Agreement statistics from sums. Each takes any number of tables at once and gives NaN where undefined.

`counts` ends in an axis of four: frames marked by both (a), the first only (b), the second only (c) and
neither (d).
"""

import math

import numpy as np
from numpy.typing import ArrayLike

PASS_MARK = 0.70
GOOD_MARK = 0.80


def ratio(top: ArrayLike, bottom: ArrayLike) -> np.ndarray:
    return np.asarray(top) / np.where(np.asarray(bottom) == 0, np.nan, bottom)


def defined(value: float | np.ndarray) -> float | None:
    return None if math.isnan(value) else float(value)


def _columns(sums: ArrayLike) -> np.ndarray:
    # Floats, because the product of four frame counts overflows 64-bit integers.
    return np.moveaxis(np.asarray(sums, float), -1, 0)


def mcc(counts: ArrayLike) -> np.ndarray:
    """Matthews (1975): (ad - bc) / sqrt((a+b)(a+c)(d+b)(d+c))."""
    a, b, c, d = _columns(counts)
    return ratio(a * d - b * c, np.sqrt((a + b) * (a + c) * (d + b) * (d + c)))


def kappa(counts: ArrayLike) -> np.ndarray:
    """Cohen (1960): (observed - chance) / (1 - chance), multiplied out."""
    a, b, c, d = _columns(counts)
    return ratio(2 * (a * d - b * c), (a + b) * (b + d) + (a + c) * (c + d))


def f1(counts: ArrayLike) -> np.ndarray:
    """Positive agreement: 2a / (2a + b + c)."""
    a, b, c, _ = _columns(counts)
    return ratio(2 * a, 2 * a + b + c)


def base_rate(counts: ArrayLike) -> np.ndarray:
    """The share of frames marked, as the mean of the two coders."""
    a, b, c, d = _columns(counts)
    return ratio(2 * a + b + c, 2 * (a + b + c + d))


def why_undefined(counts: ArrayLike) -> str:
    """The empty margin that leaves MCC undefined, in words; empty when it is defined."""
    a, b, c, d = np.asarray(counts).tolist()
    margins = (
        (a + b + c + d, "No frame was scored by both coders."),
        (a + b + c, "Neither coder marked it."),
        (b + c + d, "Both coders marked it in every frame."),
        (a + b, "The first coder never marked it."),
        (a + c, "The second coder never marked it."),
        (c + d, "The first coder marked it in every frame."),
        (b + d, "The second coder marked it in every frame."),
    )
    return next((reason for frames, reason in margins if frames == 0), "")


def rating_moments(ratings: np.ndarray) -> np.ndarray:
    """For each row of ratings by k raters, the terms whose sums over rows `icc` needs."""
    ratings = np.asarray(ratings, float)
    return np.column_stack([np.ones(len(ratings)), (ratings**2).sum(1), ratings.sum(1) ** 2, ratings])


def icc(moments: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """ICC(3,1) and ICC(2,1) of Shrout and Fleiss (1979), from summed `rating_moments`.

    ICC(3,1) = (BMS - EMS) / (BMS + (k-1) EMS); ICC(2,1) adds k (JMS - EMS) / n to the denominator.
    """
    n, squares, row_squares, *rater_sums = _columns(moments)
    k = len(rater_sums)
    # The sums of squares times nk: whole numbers, so that no variance comes out as exactly zero.
    level = sum(rater_sums) ** 2
    targets = n * row_squares - level
    raters = k * sum(total**2 for total in rater_sums) - level
    residual = n * k * squares - level - targets - raters
    bms, jms, ems = ratio(targets, n - 1), raters / (k - 1), ratio(residual, (n - 1) * (k - 1))
    consistency = bms + (k - 1) * ems
    return ratio(bms - ems, consistency), ratio(bms - ems, consistency + ratio(k * (jms - ems), n))
