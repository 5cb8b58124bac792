"""Joining what was learned to the default that needs no labels, so that labels can only add to it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import logit, stdtrit

from models_app.ml.base import ClipData
from models_app.ml.methods.priors.model import Priors

# How sure it must be that other people would gain too. With little to go by, a gain is mostly luck.
# Five candidates are tried for each of a dozen AUs, and each try is a chance to be lucky.
CONFIDENCE, CONFIDENCE_WITH_PLENTY = 0.99, 0.6
PLENTY_SCORED, PLENTY_PRESENT, PLENTY_OF_GROUPS = 1000, 50, 3
MIN_FRAMES, MIN_GAIN = 10, 0.003
MAX_ODDS = 8.0


class Blend(NamedTuple):
    """The share of the learned log-odds beside the default's, and what is added to their sum."""

    share: float
    shift: float = 0.0


DEFAULT_ALONE, LEARNED_ALONE = Blend(0), Blend(1)
# In order of preference: a later one must be better by the margin beside it. Those with no share only move
# the default's threshold, for a lab that codes fainter or only plainer actions.
CANDIDATES = {Blend(0.65): 0.0, Blend(0.35): 0.03, LEARNED_ALONE: 0.05, Blend(0, 1): 0.02, Blend(0, -1): 0.02}


class DefaultOdds(NamedTuple):
    """Frames by AUs. `final` is what the default suggests by.

    `weighed` is its evidence before any bound or duration, and NaN where the face cannot be judged.
    """

    final: np.ndarray
    weighed: np.ndarray

    @classmethod
    def of(cls, default: Priors | None, aus: Sequence[str], clip: ClipData) -> "DefaultOdds":
        final, weighed = np.full((2, clip.clock.frame_count, len(aus)), np.nan, np.float32)
        if default and (offered := [column for column, au in enumerate(aus) if default.offers(au)]):
            reading = default.read(clip)
            for column in offered:
                final[:, column] = np.clip(logit(reading.probability(aus[column])), -MAX_ODDS, MAX_ODDS)
                known = aus[column] in default.table.rows
                weighed[:, column] = reading.weighed(aus[column]) if known else final[:, column]
        return cls(final, weighed)

    @classmethod
    def joined(cls, parts: Sequence["DefaultOdds"]) -> "DefaultOdds":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def at(self, cells: Any) -> "DefaultOdds":
        return DefaultOdds(self.final[cells], self.weighed[cells])


def blended(learned: np.ndarray, default: DefaultOdds, share: np.ndarray, shift: np.ndarray) -> np.ndarray:
    """Where the default cannot judge the face, what was learned stands alone."""
    mixed = np.where(share > 0, share * learned + (1 - share) * default.weighed, default.final) + shift
    return np.where(np.isnan(default.weighed), learned, mixed)


def choose_blend(learned: np.ndarray, default: DefaultOdds, targets: np.ndarray, groups: np.ndarray) -> Blend:
    """For one AU, from out-of-fold log-odds. The default stays unless held-out groups show a gain."""
    if np.isnan(default.final).all():
        return LEARNED_ALONE
    rows = (targets >= 0) & ~np.isnan(learned) & ~np.isnan(default.weighed)
    truth, places = targets[rows] > 0, np.unique(groups[rows], return_inverse=True)[1]
    if (showing := len(set(places[truth]))) < 2 or truth.sum() < MIN_FRAMES:
        return DEFAULT_ALONE

    def f1_without_each_group(blend: Blend) -> np.ndarray:
        said = blended(learned[rows], default.at(rows), *np.array(blend)) > 0
        hits, errors = (np.bincount(places, flags) for flags in (said & truth, said != truth))
        hits, errors = hits.sum() - hits, errors.sum() - errors
        return 2 * hits / (2 * hits + errors)

    plenty = len(truth) >= PLENTY_SCORED and truth.sum() >= PLENTY_PRESENT and showing >= PLENTY_OF_GROUPS
    before, merits = f1_without_each_group(DEFAULT_ALONE), {DEFAULT_ALONE: -np.inf}
    for blend, margin in CANDIDATES.items():
        gains = f1_without_each_group(blend) - before
        # The jackknife's standard error.
        error = gains.std() * np.sqrt(len(gains) - 1)
        confidence = CONFIDENCE_WITH_PLENTY if plenty and blend.share else CONFIDENCE
        if gains.mean() - stdtrit(showing - 1, confidence) * error > MIN_GAIN:
            merits[blend] = gains.mean() - margin
    return max(merits, key=merits.__getitem__)
