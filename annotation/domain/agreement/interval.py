"""How sure an MCC is: its interval, and the verdict that this allows."""

import numpy as np

from annotation.domain.agreement.statistics import GOOD_MARK, PASS_MARK, mcc

RESAMPLES = 2000
# With an AU in fewer subjects or clips, the ends of its interval would lie beyond all the resamples.
MIN_UNITS = 5
GOOD, PASSES, UNCERTAIN, BELOW_PASS, TOO_LITTLE = (
    "good",
    "passes",
    "not yet certain",
    "below pass",
    "too little data",
)
_AGREED, _DISPUTED = np.array([1, 0, 0, 0]), np.array([0, 0.5, 0.5, 0])


def bootstrap_mcc(counts: np.ndarray, events: np.ndarray, seed: int = 0) -> np.ndarray:
    """95% intervals, (AUs, 2), for the pooled MCC of (units, AUs, 4) counts; NaN where there is too little.

    `events` is the number of each AU's events that either coder marked.

    This is the Bayesian bootstrap (Rubin 1981). It gives each unit a random weight and leaves none out, so
    no resample is undefined. No bootstrap knows of a dispute that the sample lacks. So, as in Clopper and
    Pearson's interval for a share, the lower end allows for one more unit of pure disagreement, and the
    upper end for one of agreement. Few units call for wider percentiles (Hesterberg 2015).
    """
    random = np.random.default_rng(seed)
    resamples = np.tensordot(random.standard_exponential((RESAMPLES, len(counts))), counts, 1)
    extra = random.standard_exponential((RESAMPLES, 1))
    bounds = np.full((len(events), 2), np.nan)
    for au, own in enumerate(np.moveaxis(counts, 1, 0)):
        marked, disputed = own[:, :3].sum(axis=1), own[:, 1:3].sum(axis=1)
        if (units := np.count_nonzero(marked)) < MIN_UNITS or np.isnan(mcc(own.sum(axis=0))):
            continue
        # The extra unit is one event long, or as long as any unit's disputes stand out from the rest.
        excess = disputed - marked * disputed.sum() / marked.sum()
        event, tail = marked.sum() / events[au], _tail(int(units))
        low = mcc(resamples[:, au] + extra * max(event, excess.max()) * _DISPUTED)
        high = mcc(resamples[:, au] + extra * event * _AGREED)
        bounds[au] = np.quantile(low, tail), np.quantile(high, 1 - tail)
    return bounds


def _tail(units: int) -> float:
    """The percentile that reaches as far as Student's t does."""
    from scipy.special import ndtr, stdtrit

    return float(ndtr(np.sqrt(units / (units - 1)) * stdtrit(units - 1, 0.025)))


def verdict(value: float | None, low: float | None) -> str:
    """An AU passes only when its whole interval does."""
    if value is None:
        return ""
    if low is None:
        return TOO_LITTLE
    if value < PASS_MARK:
        return BELOW_PASS
    if low < PASS_MARK:
        return UNCERTAIN
    return GOOD if value >= GOOD_MARK else PASSES
