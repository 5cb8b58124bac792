"""Applying a rulebook to one clip."""

from dataclasses import dataclass, field

import numpy as np

from annotation.domain.clock import FrameClock
from annotation.domain.labels import spans_of
from models_app.ml.methods.rules import phonetics
from models_app.ml.methods.rules.face import Face
from models_app.ml.methods.rules.language import Rule, Rulebook

# Where the mouth is hidden or the face is not yet tracked, the phones must outweigh these log odds.
UNSEEN = -1.25
# A frame whose duration overrules its own evidence gets a probability this far from even.
OVERRULED = 0.05


@dataclass
class Reading:
    """`gestures` are `phonetics.activations`, or None to go by the picture alone."""

    rules: Rulebook
    clock: FrameClock
    face: Face | None
    gestures: np.ndarray | None = None
    mouth_hidden: bool = False
    _known: dict[str, np.ndarray] = field(default_factory=dict)

    def probability(self, au: str) -> np.ndarray:
        """NaN where neither the picture nor the phones say anything."""
        if au not in self._known:
            rule = self.rules[au]
            degree = np.fmax.reduce([self._degree(rule), *map(self.probability, rule.implied_by.split())])
            for other in rule.unless.split():
                degree = np.minimum(degree, 1 - np.nan_to_num(self.probability(other)))
            self._known[au] = _lasting(degree, rule, self.clock)
        return self._known[au]

    def _degree(self, rule: Rule) -> np.ndarray:
        nothing = np.full(self.clock.frame_count, np.nan)
        heard = nothing if self.gestures is None else phonetics.prior(rule.au, self.gestures)
        unseen = _logistic(heard + UNSEEN)
        if self.face is None or not rule.when or (self.mouth_hidden and rule.uses_mouth):
            return unseen
        seen = _logistic(np.max(rule.ways(self.face), axis=0) + np.nan_to_num(heard))
        certainty = self.face.certainty(rule.distances)
        return np.where(certainty > 0, certainty * seen + (1 - certainty) * np.nan_to_num(unseen), unseen)


def _logistic(log_odds: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)


def _lasting(degree: np.ndarray, rule: Rule, clock: FrameClock) -> np.ndarray:
    """Bridge flickers, then drop the events that are too short for the AU."""
    degree = degree.copy()
    for first, last in spans_of(degree < 0.5):
        inside = first > 0 and last + 1 < len(degree) and (degree[[first - 1, last + 1]] >= 0.5).all()
        if inside and _seconds(clock, first, last) < min(rule.shortest, 0.1):
            degree[first : last + 1] = 0.5 + OVERRULED
    for first, last in spans_of(degree >= 0.5):
        if _seconds(clock, first, last) < rule.shortest:
            degree[first : last + 1] = 0.5 - OVERRULED
    return degree


def _seconds(clock: FrameClock, first: int, last: int) -> float:
    start, end = clock.seconds_of(first, last)
    return end - start
