"""The two methods that need no labels."""

from collections.abc import Mapping, Sequence

import numpy as np

from annotation.domain.clock import FrameClock
from models_app.ml.base import Arrays, ClipData, Example, Model, Training
from models_app.ml.methods.method import Method
from models_app.ml.methods.rules import paper, phonetics
from models_app.ml.methods.rules.face import WHOLE_CLIP, read_face
from models_app.ml.methods.rules.measures import read_measures
from models_app.ml.methods.rules.reading import Reading


class Rules(Model):
    """Every rule of the paper, from the picture alone."""

    def __init__(self, method: Method, aus: Sequence[str]) -> None:
        super().__init__(aus)

    def offers(self, au: str) -> bool:
        return au in paper.RULES

    def is_checked(self, au: str) -> bool:
        return au in phonetics.RULES and phonetics.RULES[au].checked

    def read(self, recording: ClipData, frames: slice = WHOLE_CLIP) -> Reading:
        face, clock = read_face(recording, frames), _clock_of(recording, frames)
        return Reading(paper.RULES, clock, face, mouth_hidden=recording.occluded)

    def predict_proba(self, recording: ClipData) -> np.ndarray:
        reading = self.read(recording)
        probabilities = np.full((recording.clock.frame_count, len(self.aus)), np.nan, np.float32)
        for column, au in enumerate(self.aus):
            if self.offers(au):
                probabilities[:, column] = reading.probability(au)
        return probabilities

    def prepare(self, recording: ClipData) -> None:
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
        return self.is_checked(au)

    def read(self, recording: ClipData, frames: slice = WHOLE_CLIP) -> Reading:
        face, clock = read_face(recording, frames), _clock_of(recording, frames)
        gestures = phonetics.activations(recording.speech, clock)
        if measures := read_measures(recording.folder):
            # A voice can go on when its owner has left the picture, and only what is seen can be coded.
            gestures[~measures.at(frames).seen] = np.nan
        return Reading(phonetics.RULES, clock, face, gestures, recording.occluded)


def _clock_of(recording: ClipData, frames: slice) -> FrameClock:
    first, after, _ = frames.indices(recording.clock.frame_count)
    return FrameClock(recording.clock.edges[first : after + 1])
