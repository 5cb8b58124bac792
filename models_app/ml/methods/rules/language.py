"""The small language in which rules are written, and how far a rule holds in each frame.

    IJ longer           by more than its dead band; also `shorter`, and `steady` for neither
    IJ longer by 5      by more than 5 mm, widened as a dead band is
    IJ not longer       any test can be negated
    FG below 50%        of its neutral length; also `above`, and in millimetres without the sign
    KN+OL shorter       the sum of two distances

`and` binds tighter than `or`. Truth is in log odds: 0 at the edge of the dead band.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from models_app.ml.features.geometry import DISTANCES
from models_app.ml.methods.rules.face import Face

# The log odds that one dead band is worth, so a face at rest has a probability of 0.05.
BAND = 3.0

_TEST = re.compile(r"(\S+) (not )?(longer|shorter|steady|above|below)(?: by)?(?: ([\d.]+)(%)?)?")


class Test(NamedTuple):
    text: str
    distances: tuple[str, ...]
    negated: bool
    comparison: str
    amount: float | None
    percent: bool

    @classmethod
    def parse(cls, text: str) -> "Test":
        match = _TEST.fullmatch(text)
        if not match:
            raise ValueError(f"not a test: {text}")
        names, negated, comparison, amount, percent = match.groups()
        size = float(amount) if amount else None
        return cls(text, tuple(names.split("+")), bool(negated), comparison, size, bool(percent))

    def in_words(self, band: float) -> str:
        """The test without its distance, such as “longer by 5.2 mm”. `band` is the frame's dead band."""
        if self.comparison in ("longer", "shorter"):
            return f"{'not ' * self.negated}{self.comparison} by {band:.1f} mm"
        unit = " of neutral" if self.percent else " mm" if self.amount else ""
        return self.text.split(" ", 1)[1] + unit

    def log_odds(self, face: Face) -> np.ndarray:
        length, rest = face.length(self.distances), face.length_at_rest(self.distances)
        if self.comparison in ("above", "below") and self.amount:
            limit = rest * self.amount / 100 if self.percent else self.amount
            over = (length - limit) / face.dead_band(self.distances)
            bands = over if self.comparison == "above" else -over
        else:
            change = (length - rest) / face.dead_band(self.distances, self.amount)
            bands = {"longer": change - 1, "shorter": -change - 1, "steady": 1 - abs(change)}[self.comparison]
        return BAND * (-bands if self.negated else bands)


@dataclass(frozen=True)
class Rule:
    """`au` is scored `when` the tests hold or one of `implied_by` is, `unless` one of those AUs is.

    Events and gaps shorter than `shortest` seconds are noise. `checked` says that the rule has been seen to
    be right on real faces.
    """

    au: str
    when: str = ""
    unless: str = ""
    implied_by: str = ""
    shortest: float = 0.07
    checked: bool = False

    @cached_property
    def alternatives(self) -> list[list[Test]]:
        return [[Test.parse(test) for test in way.split(" and ")] for way in self.when.split(" or ") if way]

    @cached_property
    def distances(self) -> tuple[str, ...]:
        return tuple(name for way in self.alternatives for test in way for name in test.distances)

    @property
    def uses_mouth(self) -> bool:
        return any(end in "IJKLMNO" for name in self.distances for end in DISTANCES[name])

    def ways(self, face: Face) -> list[np.ndarray]:
        """The log odds of each alternative, which is as true as its weakest test."""
        return [np.min([test.log_odds(face) for test in way], axis=0) for way in self.alternatives]


Rulebook = Mapping[str, Rule]


def rulebook(*rules: Rule) -> Rulebook:
    return {rule.au: rule for rule in rules}
