"""What the methods that need no labels have in common: they learn nothing, and can give their reasons."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from annotation.domain.clock import FrameClock
from models_app.ml.base import Arrays, ClipData, Example, Model, Training

WHOLE_CLIP = slice(None)


class Measured(NamedTuple):
    """`lines` are x and y of both ends of each distance, in pixels of the upright frame."""

    name: str
    tests: list[str]
    holds: bool
    millimetres: float
    neutral_millimetres: float
    lines: list[list[float]]
    unit: str = "mm"


class Reason(NamedTuple):
    frame: int
    probability: float | None
    certainty: float | None
    measured: list[Measured]
    gestures: dict[str, float]
    ruled_out_by: list[str]


class Judged(Protocol):
    def probability(self, au: str) -> np.ndarray: ...


class Unlabelled(Model):
    @abstractmethod
    def offers(self, au: str) -> bool: ...

    @abstractmethod
    def is_checked(self, au: str) -> bool:
        """Whether its suggestions of the AU have been seen to be right on real faces."""

    @abstractmethod
    def read(self, clip: ClipData, frames: slice = WHOLE_CLIP) -> Judged: ...

    @abstractmethod
    def explain(self, clip: ClipData, au: str, window: slice, frames: range) -> list[Reason]:
        """For these frames, counted from the start of `window`, beyond which the clip is not read."""

    def predict_proba(self, clip: ClipData) -> np.ndarray:
        reading = self.read(clip)
        probabilities = np.full((clip.clock.frame_count, len(self.aus)), np.nan, np.float32)
        for column, au in enumerate(self.aus):
            if self.offers(au):
                probabilities[:, column] = reading.probability(au)
        return probabilities

    def fit(self, examples: Sequence[Example], training: Training) -> None:
        """Nothing is learned."""

    def to_arrays(self) -> Arrays:
        return {}

    def load_arrays(self, arrays: Mapping[str, np.ndarray]) -> None:
        """Nothing is stored."""


def clock_of(clip: ClipData, frames: slice) -> FrameClock:
    first, after, _ = frames.indices(clip.clock.frame_count)
    return FrameClock(clip.clock.edges[first : after + 1])


def rounded(value: float) -> float | None:
    return None if np.isnan(value) else round(float(value), 2)
