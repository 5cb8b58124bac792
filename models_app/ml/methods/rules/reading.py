"""Applying a rulebook to one clip."""

from dataclasses import dataclass, field

import numpy as np

from annotation.domain.clock import FrameClock
from models_app.ml.methods.degrees import lasting, logistic
from models_app.ml.methods.rules.face import Face
from models_app.ml.methods.rules.language import Rule, Rulebook


@dataclass
class Reading:
    rules: Rulebook
    clock: FrameClock
    face: Face | None
    mouth_hidden: bool = False
    _known: dict[str, np.ndarray] = field(default_factory=dict)

    def probability(self, au: str) -> np.ndarray:
        """NaN where the picture says nothing."""
        if au not in self._known:
            rule = self.rules[au]
            degree = np.fmax.reduce([self._degree(rule), *map(self.probability, rule.implied_by.split())])
            for other in rule.unless.split():
                degree = np.minimum(degree, 1 - np.nan_to_num(self.probability(other)))
            self._known[au] = lasting(degree, rule.shortest, self.clock)
        return self._known[au]

    def _degree(self, rule: Rule) -> np.ndarray:
        if self.face is None or not rule.when or (self.mouth_hidden and rule.uses_mouth):
            return np.full(self.clock.frame_count, np.nan)
        certainty = self.face.certainty(rule.distances)
        return np.where(certainty > 0, certainty * logistic(np.max(rule.ways(self.face), axis=0)), np.nan)
