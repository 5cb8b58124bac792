"""A logistic regression for each AU and each set of channels that a frame may be left with."""

import warnings
from typing import NamedTuple

import numpy as np

from annotation.domain import facs

# scikit-learn's C, for frames of this length: the same seconds of video weigh the same at any frame rate.
STRENGTH, USUAL_SECONDS = 0.02, 0.04
# The log-odds given to an AU that was always, or never, present.
CERTAIN = 8.0
# How far a subject's own labels may move the weights, and the base rate.
OWN_STRENGTH, OWN_BIAS = 0.03, 5.0


class Expert(NamedTuple):
    needs: tuple[str, ...]
    # Used where they are there. Missing, they count as average.
    extras: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return "+".join(self.channels)

    @property
    def channels(self) -> tuple[str, ...]:
        return self.needs + self.extras


_SPEAKING = (
    Expert(("mouth", "phonemes"), ("sound",)),
    Expert(("mouth",)),
    Expert(("phonemes",), ("sound",)),
    Expert(("sound",)),
)
_WHOLE_FACE = (Expert(("mouth", "eyes")), Expert(("eyes",)))


def experts_for(au: str) -> tuple[Expert, ...]:
    """In order of preference. The voice says nothing of the brows, so it is given no chance to seem to."""
    region = facs.CODES[au].region
    if au in ("6", "9") or region == "Visibility":
        return _WHOLE_FACE
    if region in ("Upper face", "Eyes", "Head") or au in ("82", "84", "85", "91", "92"):
        return _WHOLE_FACE[1:]
    return _SPEAKING


def fit_weights(values: np.ndarray, present: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """The intercept, then a weight for each column."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    if present.all() or not present.any():
        return np.r_[CERTAIN if present.any() else -CERTAIN, np.zeros(values.shape[1])].astype(np.float32)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fitted = LogisticRegression(C=STRENGTH, max_iter=60, tol=3e-4).fit(
            values, present, (seconds / USUAL_SECONDS).astype(np.float32)
        )
    return np.r_[fitted.intercept_, fitted.coef_[0]].astype(np.float32)


def weighted_sum(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return values @ weights[1:] + weights[0]


def adapt_weights(
    weights: np.ndarray, values: np.ndarray, present: np.ndarray, seconds: np.ndarray
) -> np.ndarray:
    """The most probable weights for one subject, under a Gaussian prior centred on everyone's."""
    from scipy.optimize import minimize
    from scipy.special import expit

    before, counts = weighted_sum(values, weights), OWN_STRENGTH * seconds / USUAL_SECONDS
    scale = np.r_[OWN_BIAS, np.ones(values.shape[1])]

    def loss_and_slope(change: np.ndarray) -> tuple[float, np.ndarray]:
        odds = before + weighted_sum(values, (change * scale).astype(np.float32))
        errors = (counts * (expit(odds) - present)).astype(np.float32)
        loss = counts @ (np.logaddexp(0, odds) - present * odds) + change @ change / 2
        return loss, np.r_[errors.sum(), errors @ values] * scale + change

    best = minimize(
        loss_and_slope, np.zeros(len(scale)), jac=True, method="L-BFGS-B", options={"maxiter": 40}
    )
    return (weights + best.x * scale).astype(np.float32)
