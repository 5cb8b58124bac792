"""Many codings laid end to end, so that a whole study is counted in a few array operations.

An unscorable frame follows each coding, so that no event runs on into the next.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from annotation.domain import packing
from annotation.domain.clock import FrameClock
from annotation.domain.labels import PRESENT, STATES

# A frame's level is one of these, or its intensity from 1 to 5. NaN makes every sum or peak with it unknown.
UNSCORED, ABSENT, UNGRADED = -1.0, 0.0, np.nan
# A frame whose middle is on a bin's edge starts that bin, however its time was rounded.
_SLACK_S = 1e-6


class Steps(NamedTuple):
    """A level for every frame: `levels[n]` holds from frame `starts[n]` on. The last is UNSCORED."""

    starts: np.ndarray
    levels: np.ndarray

    def at(self, frames: np.ndarray) -> np.ndarray:
        return self.levels[np.searchsorted(self.starts, frames, "right") - 1]

    def present(self) -> np.ndarray:
        """As `domain.runs` has them."""
        changes = np.diff(is_present(self.levels), prepend=False)
        return self.starts[changes].reshape(-1, 2)


def is_present(levels: np.ndarray) -> np.ndarray:
    return ~(levels <= ABSENT)


def merged(starts: Sequence[np.ndarray]) -> np.ndarray:
    """Sorted arrays as one, without repeats. A stable sort merges them faster than `np.unique` does."""
    joined = np.sort(np.concatenate(starts), kind="stable")
    return joined[np.diff(joined, prepend=-1) != 0]


class Packed(NamedTuple):
    """A coding's labels, with `rows` as `packing` lays them out."""

    frame_count: int
    coded: Collection[str] = ()
    rows: bytes = b""


class Timeline:
    def __init__(self, codings: Sequence[Packed], codes: Sequence[str]) -> None:
        lengths = np.array([coding.frame_count for coding in codings], np.int64)
        self.ends = np.cumsum(lengths + 1) - 1
        self.firsts = self.ends - lengths
        self._codes = list(codes)
        self._rows, sizes, self._columns = packing.joined([coding.rows for coding in codings], codes)
        self._owners = np.repeat(np.arange(len(codings)), np.array(sizes, int))
        # Nearly all codings cover the same codes.
        self._coded: dict[tuple[str, ...], int] = {}
        self._covers = np.array(
            [self._coded.setdefault(tuple(c.coded), len(self._coded)) for c in codings], int
        )

    def steps(self, code: str) -> Steps:
        chosen = np.flatnonzero(self._columns == self._codes.index(code))
        rows, owners = self._rows.take(chosen), self._owners[chosen]
        between = np.where([code in coded for coded in self._coded], ABSENT, UNSCORED)[self._covers]
        graded = np.where(rows["intensity"] > 0, rows["intensity"], UNGRADED)
        # Of those that start at one frame, the last holds.
        parts = (
            (self.firsts[owners] + rows["offset"] + 1, between[owners]),
            (self.firsts, between),
            (self.ends, np.full(len(self.ends), UNSCORED)),
            (
                self.firsts[owners] + rows["onset"],
                np.where(rows["state"] == STATES.index(PRESENT), graded, UNSCORED),
            ),
        )
        starts, levels = map(np.concatenate, zip(*parts, strict=True))
        order = np.argsort(starts, kind="stable")
        kept = order[np.diff(starts[order], append=-1) != 0]
        return Steps(starts[kept], levels[kept])


class Bins(NamedTuple):
    """Stretches of a timeline. Each is bin `numbers[n]` of clip `clips[n]`, and begins at `starts[n]`."""

    starts: np.ndarray
    clips: np.ndarray
    numbers: np.ndarray


class Times:
    """The clocks of a timeline's clips. Each clip's time counts from its own first frame."""

    def __init__(self, edges: Sequence[np.ndarray]) -> None:
        sizes = np.array([len(own) for own in edges], np.int64)
        self.ends = np.cumsum(sizes) - 1
        self.firsts = self.ends - sizes + 1
        joined = np.concatenate([np.empty(0), *edges])
        self.durations = joined[self.ends] - joined[self.firsts]
        self.zeros = np.cumsum(self.durations) - self.durations
        joined += np.repeat(self.zeros - joined[self.firsts], sizes)
        self.edges = joined

    def frames_from(self, clips: np.ndarray, seconds: np.ndarray | float) -> np.ndarray:
        """For each clip, the first frame whose middle is not before this time, or else the clip's end."""
        found = np.searchsorted(FrameClock(self.edges).middles, self.zeros[clips] + seconds - _SLACK_S)
        return np.clip(found, self.firsts[clips], self.ends[clips])

    def bin_counts(self, width: float) -> np.ndarray:
        return np.ceil(self.durations / width).astype(np.int64)

    def bins(self, width: float | None = None) -> Bins:
        """Whole clips without a width. A bin that holds no frame's middle is left out."""
        clips = np.arange(len(self.firsts))
        if not width:
            return Bins(self.firsts, clips, np.zeros_like(clips))
        counts = self.bin_counts(width)
        clips = np.repeat(clips, counts)
        numbers = np.arange(len(clips)) - (np.cumsum(counts) - counts)[clips]
        starts = self.frames_from(clips, numbers * width)
        held = (starts < self.ends[clips]) & (np.diff(starts, append=-1) != 0)
        return Bins(starts[held], clips[held], numbers[held])
