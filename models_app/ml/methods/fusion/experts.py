"""A logistic regression for each AU and each set of channels that a frame may be left with."""

from typing import NamedTuple

import numpy as np

from annotation.domain import facs
from models_app.ml.methods.fusion.regression import fit_logistic

# How much a frame of this length counts against the prior: a second weighs the same at any frame rate.
STRENGTH, USUAL_SECONDS = 0.02, 0.04
# The log-odds given to an AU that was always, or never, present.
CERTAIN = 8.0
FREE_INTERCEPT = 30.0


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
    Expert(("mouth", "phonemes")),
    Expert(("mouth",)),
    Expert(("phonemes",), ("sound",)),
    Expert(("sound",)),
)
_WHOLE_FACE = (Expert(("mouth", "eyes")), Expert(("eyes",)))


def experts_for(au: str) -> tuple[Expert, ...]:
    """In order of preference. The voice says nothing of the brows, so it is given no chance to seem to."""
    region = facs.region_of(au)
    if au in ("6", "9") or region in ("Visibility", facs.WHOLE_FACE):
        return _WHOLE_FACE
    if region in ("Upper face", "Eyes", "Head") or au in ("82", "84", "85", "91", "92"):
        return _WHOLE_FACE[1:]
    return _SPEAKING


def fit_weights(values: np.ndarray, targets: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """Weights for each column of `targets`, from its scored frames. The intercepts are the first row."""
    present, counts = targets > 0, (targets >= 0) * seconds[:, None]
    share = (counts * present).sum(axis=0) / np.maximum(counts.sum(axis=0), 1e-9)
    weights = np.zeros((1 + values.shape[1], len(share)), np.float32)
    weights[0] = np.where(share > 0, CERTAIN, -CERTAIN)
    if (mixed := present.any(axis=0) & (targets == 0).any(axis=0)).any():
        present, share = present[:, mixed], share[mixed]
        # A rare AU is weighted halfway to balance, which brings all AUs' best thresholds close together.
        boost = np.sqrt((1 - share) / share)
        counts = counts[:, mixed] * np.where(present, boost, 1) / (share * boost + 1 - share)
        weights[:, mixed] = fit_logistic(values, present, counts * STRENGTH / USUAL_SECONDS, FREE_INTERCEPT)
    return weights
