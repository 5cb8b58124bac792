"""One coding on its way out to a file."""

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np

from annotation.domain import facs, packing
from annotation.domain.clock import FrameClock
from annotation.domain.labels import NOT_CODED, PRESENT, STATES, Labels
from annotation.domain.phones import labels_at, spoken
from annotation.domain.speech import Speech

CONSENSUS = "consensus"
"""The coder of an adjudicated coding, in files."""
BATCH_FRAMES = 50_000
_NOT_CODED = STATES.index(NOT_CODED)

T = TypeVar("T")


class Exported(NamedTuple):
    subject: str
    clip: str
    coder: str
    origin: str
    frame_count: int
    coded: Collection[str]
    rows: np.ndarray
    """The intervals, as `packing` lays them out."""

    @classmethod
    def of(cls, subject: str, clip: str, coder: str, origin: str, labels: Labels) -> "Exported":
        rows = packing.rows(packing.pack(labels))
        return cls(subject, clip, coder, origin, labels.frame_count, labels.coded, rows)

    def lanes(self, aus: Iterable[str]) -> dict[str, np.ndarray]:
        """Each AU's rows, with what was not coded spelled out, so that every gap between them is absent."""
        return {au: self._lane(au) for au in aus}

    def _lane(self, au: str) -> np.ndarray:
        number = packing.au_number(au)
        lane = self.rows[self.rows["au"] == number]
        if au in self.coded:
            return lane
        gaps = np.zeros(len(lane) + 1, lane.dtype)
        gaps["state"], gaps["apex"] = _NOT_CODED, -1
        gaps["onset"][1:] = lane["offset"] + 1
        gaps["offset"][:-1], gaps["offset"][-1] = lane["onset"] - 1, self.frame_count - 1
        both = np.concatenate([lane, gaps[gaps["onset"] <= gaps["offset"]]])
        return both[np.argsort(both["onset"])]


class Place(NamedTuple):
    """Where a clip starts in its recording."""

    recording: str = ""
    first_frame: int = 0
    start: float = 0


class Framed(NamedTuple):
    """A coding with its clip's times, speech and suggestions."""

    coding: Exported
    clock: FrameClock
    speech: Speech | None = None
    suggested: Exported | None = None
    place: Place = Place()

    def speaking(self) -> np.ndarray:
        """1 where the subject speaks, 0 where not, and -1 where nothing tells.

        The coder's code 50 is believed first, then the words or phones, then a suggested 50.
        """
        if self.speech and (segments := self.speech.words or self.speech.phones):
            heard = np.array(labels_at(spoken(segments), self.clock.middles), object).astype(bool)
        else:
            heard = _code_50(self.suggested or self.coding)
        coded = _code_50(self.coding)
        return np.where(coded < 0, heard, coded).astype(np.int8)


def in_batches(clips: Iterable[T], frames_in: Callable[[T], int]) -> Iterator[list[T]]:
    """Enough clips at a time for array operations to pay, and few enough for the memory."""
    batch: list[T] = []
    frames = 0
    for clip in clips:
        if frames >= BATCH_FRAMES:
            yield batch
            batch, frames = [], 0
        batch.append(clip)
        frames += frames_in(clip)
    if batch:
        yield batch


def _code_50(coding: Exported) -> np.ndarray:
    values = np.zeros(coding.frame_count, np.int8)
    for state, onset, offset in coding.lanes([facs.SPEECH])[facs.SPEECH][
        ["state", "onset", "offset"]
    ].tolist():
        values[onset : offset + 1] = 1 if STATES[state] == PRESENT else -1
    return values
