"""What every method may see of a clip, and what it must be able to do."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from annotation.domain import packing
from annotation.domain.clock import FrameClock
from annotation.domain.labels import SUGGESTED, Interval, Labels, spans_of
from annotation.domain.progress import Progress, quiet
from annotation.domain.speech import Speech
from annotation.media.folder import ClipFolder
from annotation.media.frame_features import FrameFeature
from models_app.ml.marks import Marks

Arrays = dict[str, np.ndarray]


class NeutralFrame(NamedTuple):
    """The subject's resting face as a coder chose it, in any of their clips."""

    folder: ClipFolder
    frame: int


@dataclass(frozen=True, eq=False)
class ClipData:
    """A clip without its labels. A missing face, sound or `speech` is missing evidence, never an error."""

    subject: str
    name: str
    folder: ClipFolder
    clock: FrameClock
    speech: Speech | None = None
    neutral: NeutralFrame | None = None
    # Some of the subject's clips, coded or not, from which to learn the range of their face.
    subject_folders: tuple[ClipFolder, ...] = ()
    # Pictures get black blocks at the mouth, and the tracked lips count as unseen.
    occluded: bool = False

    @property
    def key(self) -> str:
        return f"{self.subject}/{self.name}"


@dataclass(frozen=True, eq=False)
class Example:
    recording: ClipData
    labels: Labels

    @cached_property
    def fingerprint(self) -> bytes:
        about = self.recording.key, self.recording.occluded, sorted(self.labels.coded)
        return hashlib.sha256(repr(about).encode() + packing.pack(self.labels)).digest()

    def targets(self, aus: Sequence[str]) -> np.ndarray:
        """Frames by AUs, as in `Labels.frames`. Negative values were not scored and must not be learned."""
        return np.stack([self.labels.frames(au) for au in aus], axis=1)


Share = Callable[[str, Sequence[Example], Callable[[], Arrays]], Arrays]


def unshared(name: str, examples: Sequence[Example], compute: Callable[[], Arrays]) -> Arrays:
    return compute()


@dataclass(frozen=True)
class Training:
    """`shared(name, examples, compute)` computes once what folds or methods fit to the same examples."""

    seed: int = 0
    progress: Progress = quiet
    shared: Share = unshared


class Link(NamedTuple):
    source: str
    target: str
    across_time: bool = False
    expert: bool = False


class Graph(NamedTuple):
    """A learned network, for drawing. `nodes` gives each name its kind: au, phoneme or measurement."""

    nodes: dict[str, str]
    links: list[Link]


class Model(ABC):
    """One method for one list of AUs. It is built empty, then fitted or loaded."""

    def __init__(self, aus: Sequence[str]) -> None:
        self.aus = tuple(aus)

    def frame_features(self) -> list[FrameFeature]:
        """What it needs of each picture, and tracking can measure as it goes."""
        return []

    @abstractmethod
    def prepare(self, clip: ClipData) -> None:
        """Compute and cache the clip's features, so that folds running side by side find them ready."""

    @abstractmethod
    def fit(self, examples: Sequence[Example], training: Training) -> None:
        """Learn from the scored frames. The same examples and seed give the same model."""

    @abstractmethod
    def predict_proba(self, clip: ClipData) -> np.ndarray:
        """Frames by AUs, from 0 to 1; NaN where the method has nothing to go on."""

    @abstractmethod
    def to_arrays(self) -> Arrays:
        """All that was learned, as arrays of numbers, booleans or text."""

    @abstractmethod
    def load_arrays(self, arrays: Mapping[str, np.ndarray]) -> None:
        """The inverse of `to_arrays`."""

    def suggest(self, clip: ClipData, probabilities: np.ndarray) -> Labels:
        """The labels to offer a coder, from what `predict_proba` gave for this clip."""
        return suggested_labels(self.aus, probabilities >= 0.5, probabilities)

    def adapted(self, examples: Sequence[Example]) -> "Model":
        """A model for one subject's other clips, given their coded ones. This one is not changed."""
        return self

    def marks(self) -> dict[str, Marks]:
        """For each AU, the editing work on subjects held out during `fit`, if the method holds any out."""
        return {}

    def graph(self) -> Graph | None:
        return None


def suggested_labels(aus: Sequence[str], present: np.ndarray, probabilities: np.ndarray) -> Labels:
    """An event for each run of `present`. An AU with no probability anywhere is left not coded."""
    known = [(column, au) for column, au in enumerate(aus) if not np.isnan(probabilities[:, column]).all()]
    intervals = tuple(
        Interval(au, onset, offset, provenance=SUGGESTED)
        for column, au in known
        for onset, offset in spans_of(present[:, column])
    )
    return Labels(len(present), intervals, frozenset(au for _, au in known))


def nested(prefix: str, arrays: Mapping[str, np.ndarray]) -> Arrays:
    """A part's arrays under its own name, to be stored beside those of other parts."""
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def unnested(prefix: str, arrays: Mapping[str, np.ndarray]) -> Arrays:
    start = f"{prefix}."
    return {name.removeprefix(start): array for name, array in arrays.items() if name.startswith(start)}
