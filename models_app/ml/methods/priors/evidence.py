"""A row of the default's table: the evidence for one AU, as a weighted sum of changes from rest."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from models_app.ml.methods.priors.rest import Norms

# Brows, lids and cheeks do not act faster than this many seconds, but a blink or a syllable tugs at them.
SLOW = 0.25
BRIEF, SYLLABLE = 0.03, 0.07


@dataclass(frozen=True)
class Evidence:
    """The AU's log odds are the sum of each measure's change times its weight, less `threshold`.

    `heard` weighs what the phones say. `at_least` and `at_most` bound the change of a measure, so that no
    amount of other evidence gives the AU without the movement that defines it.
    """

    threshold: float
    weights: Mapping[str, float]
    heard: float = 0
    at_least: Mapping[str, float] = field(default_factory=dict)
    at_most: Mapping[str, float] = field(default_factory=dict)
    unless: tuple[str, ...] = ()
    # The code for more of the same, which takes this one's place in a study that has it.
    stronger: str = ""
    shortest: float = SLOW
    # One side of the face is enough. Otherwise the two are averaged.
    either_side: bool = False
    # Lips differ more between people than these AUs change them, so only the subject's own rest will do.
    own_rest: bool = False

    @property
    def measures(self) -> tuple[str, ...]:
        return tuple({**self.weights, **self.at_least, **self.at_most})


class Table(NamedTuple):
    norms: Norms
    rows: Mapping[str, Evidence]
