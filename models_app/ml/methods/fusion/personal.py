"""Correcting the model for one subject, in frames that look like those of theirs it got wrong.

The correction is a Gaussian process on the log-odds, in Nyström's approximation.
"""

from typing import NamedTuple

import numpy as np

from models_app.ml.methods.fusion.experts import USUAL_SECONDS
from models_app.ml.methods.fusion.regression import fit_logistic, weighted_sum

MAX_ANCHORS = 400
# Likeness falls by e to the minus this at the distance that two of the subject's frames usually have.
NARROWNESS = 4.0
# How far, in log-odds, the labels may move like frames, and all frames.
LOCAL_SPREAD, OVERALL_SPREAD = 4.5, 0.5
# The true log-odds at which suggesting starts to pay.
PAYING_ODDS = -0.8


class Correction(NamedTuple):
    anchors: np.ndarray
    reach: float
    weights: np.ndarray

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """What to add to the log-odds, frames by AUs."""
        return weighted_sum(_likeness(values, self.anchors, self.reach), self.weights)


def _likeness(values: np.ndarray, anchors: np.ndarray, reach: float) -> np.ndarray:
    squares = np.square(values).sum(axis=1)[:, None] + np.square(anchors).sum(axis=1)
    return np.exp((2 * values @ anchors.T - squares) / reach)


def fit_correction(
    values: np.ndarray, odds: np.ndarray, targets: np.ndarray, seconds: np.ndarray
) -> Correction:
    """From the subject's coded frames and the model's log-odds there, which are NaN where it has none."""
    anchors = values[:: len(values) // MAX_ANCHORS + 1]
    reach = 2 * float(anchors.var(axis=0).sum()) / NARROWNESS + 1
    sizes, axes = np.linalg.eigh(_likeness(anchors, anchors, reach))
    basis = LOCAL_SPREAD * axes / np.sqrt(np.maximum(sizes, 1e-2))
    counts = ((targets >= 0) & ~np.isnan(odds)) * seconds[:, None] / USUAL_SECONDS
    features, before = _likeness(values, anchors, reach) @ basis, np.nan_to_num(odds) + PAYING_ODDS
    weights = fit_logistic(features, targets > 0, counts, OVERALL_SPREAD, before)
    return Correction(anchors, reach, np.vstack([weights[0], basis @ weights[1:]]))
