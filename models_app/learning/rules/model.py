"""The two methods that need no labels."""

from collections.abc import Mapping, Sequence

import numpy as np

from models_app.learning.contract import Arrays, Example, Model, Recording, Training
from models_app.learning.method import Method
from models_app.learning.rules import paper, phonetics
from models_app.learning.rules.face import read_face
from models_app.learning.rules.measures import read_measures
from models_app.learning.rules.reading import Reading


class Rules(Model):
    """Every rule of the paper, from the picture alone."""

    def __init__(self, method: Method, aus: Sequence[str]) -> None:
        super().__init__(aus)

    def offers(self, au: str) -> bool:
        return au in paper.RULES

    def read(self, recording: Recording) -> Reading:
        return Reading(paper.RULES, recording.clock, read_face(recording), mouth_hidden=recording.occluded)

    def predict_proba(self, recording: Recording) -> np.ndarray:
        reading = self.read(recording)
        probabilities = np.full((recording.clock.frame_count, len(self.aus)), np.nan, np.float32)
        for column, au in enumerate(self.aus):
            if self.offers(au):
                probabilities[:, column] = reading.probability(au)
        return probabilities

    def prepare(self, recording: Recording) -> None:
        read_measures(recording.folder)

    def fit(self, examples: Sequence[Example], training: Training) -> None:
        """Nothing is learned."""

    def to_arrays(self) -> Arrays:
        return {}

    def load_arrays(self, arrays: Mapping[str, np.ndarray]) -> None:
        """Nothing is stored."""


class Priors(Rules):
    """The checked rules, joined with what the phones say of the lips and jaw."""

    def offers(self, au: str) -> bool:
        return au in phonetics.RULES and phonetics.RULES[au].checked

    def read(self, recording: Recording) -> Reading:
        gestures = phonetics.activations(recording.speech, recording.clock)
        return Reading(phonetics.RULES, recording.clock, read_face(recording), gestures, recording.occluded)
