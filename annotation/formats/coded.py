"""One coding on its way out to a file."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

from annotation.domain import packing
from annotation.domain.labels import NOT_CODED, STATES, Labels

_NOT_CODED = STATES.index(NOT_CODED)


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
        gaps = np.zeros(len(lane) + 1, packing.ROW)
        gaps["au"], gaps["state"], gaps["apex"] = number, _NOT_CODED, -1
        gaps["onset"][1:] = lane["offset"] + 1
        gaps["offset"] = np.append(lane["onset"], self.frame_count) - 1
        both = np.concatenate([lane, gaps[gaps["onset"] <= gaps["offset"]]])
        return both[np.argsort(both["onset"])]
