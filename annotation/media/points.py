"""The file of a face track: which frames were looked at, and the 468 points found in each.

Points are kept to a sixteenth of a pixel, far below the tracker's own jitter. Each block of frames holds
their steps from frame to frame, which deflate to a quarter of the size.
"""

import zipfile
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from annotation.media.files import atomic_write

POINT_COUNT = 468
SHAPE = POINT_COUNT, 3
BLOCK = 256
_STEPS_A_PIXEL = 16


def rounded(points: np.ndarray) -> np.ndarray:
    """As they will be read back."""
    return np.round(points * _STEPS_A_PIXEL) / _STEPS_A_PIXEL


class Track(NamedTuple):
    """`tracked` says of each frame of the recording whether it was looked at. `stamp` tells tracks apart."""

    path: Path
    version: int
    tracked: np.ndarray
    stamp: str

    def covers(self, *clips: slice) -> bool:
        return all(self.tracked[frames].all() for frames in clips)


def open_track(path: Path) -> Track:
    """A `.npy` file is version 0.1.0's, which holds every frame's points as they are."""
    status = path.stat()
    return _open(path, status.st_mtime_ns // 1000, status.st_ino)


@lru_cache(maxsize=256)
def _open(path: Path, version: int, inode: int) -> Track:
    if path.suffix == ".npy":
        return Track(path, version, np.ones(len(np.load(path, mmap_mode="r")), bool), "")
    with np.load(path) as stored:
        return Track(path, version, stored["tracked"], str(stored["stamp"]))


def write_track(
    path: Path, tracked: np.ndarray, stamp: str, read: Callable[[np.ndarray], np.ndarray]
) -> None:
    """`read` gives the points of some tracked frames, with NaN where there is no face."""
    with (
        atomic_write(path) as partial,
        zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for name, array in _members(tracked, stamp, read):
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, array)


def _members(
    tracked: np.ndarray, stamp: str, read: Callable[[np.ndarray], np.ndarray]
) -> Iterator[tuple[str, np.ndarray]]:
    yield from (("tracked", tracked), ("stamp", np.array(stamp)))
    for first in range(0, len(tracked), BLOCK):
        if len(rows := np.flatnonzero(tracked[first : first + BLOCK])):
            points = read(first + rows)
            seen = ~np.isnan(points[:, 0, 0])
            steps = np.diff(np.round(points[seen] * _STEPS_A_PIXEL), axis=0, prepend=0).astype("<i4")
            # With the sign in the lowest bit, a small step of either sign has three bytes of zero.
            folded = (steps << 1 ^ steps >> 31).astype("<i4").view(np.uint8)
            yield from ((f"seen{first}", rows[seen]), (f"steps{first}", folded.reshape(-1, 4).T.copy()))


class Points:
    """Frames x 468 x 3, indexed like an array. Only what is asked for is read, as an hour is large."""

    def __init__(self, track: Track, frames: slice = slice(None)) -> None:
        self._track, self._frames = track, range(len(track.tracked))[frames]
        self._latest = -1, np.zeros(0)

    def __len__(self) -> int:
        return len(self._frames)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self[:], dtype)

    def __getitem__(self, index: Any) -> np.ndarray:
        rows, *within = index if isinstance(index, tuple) else (index,)
        if isinstance(rows, int | np.integer):
            block, row = divmod(self._frames[rows], BLOCK)
            return self._block(block)[row][tuple(within)]
        blocks, rows = np.divmod(np.arange(self._frames.start, self._frames.stop)[rows], BLOCK)
        starts = np.flatnonzero(np.diff(blocks, prepend=-1))
        runs = zip(blocks[starts].tolist(), np.split(rows, starts[1:]), strict=False)
        parts = [self._block(block)[rows][:, *within].copy() for block, rows in runs]
        return np.concatenate(parts) if parts else np.zeros((0, *SHAPE), np.float32)[:, *within]

    def _block(self, block: int) -> np.ndarray:
        if self._latest[0] != block:
            self._latest = block, _read_block(self._track, block * BLOCK)
        return self._latest[1]


def _read_block(track: Track, first: int) -> np.ndarray:
    if track.path.suffix == ".npy":
        return np.array(np.load(track.path, mmap_mode="r")[first : first + BLOCK])
    points = np.full((BLOCK, *SHAPE), np.nan, np.float32)
    if track.tracked[first : first + BLOCK].any():
        with np.load(track.path) as stored:
            folded = stored[f"steps{first}"].T.copy().view("<i4").reshape(-1, *SHAPE)
            points[stored[f"seen{first}"]] = np.cumsum(folded >> 1 ^ -(folded & 1), axis=0) / _STEPS_A_PIXEL
    return points
