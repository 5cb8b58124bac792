"""A track in the making. Each piece is on the disk before the next is begun, so a kill loses only one."""

import os
import secrets
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from annotation.media import frame_features, stored
from annotation.media.crops import pose_of, steadied
from annotation.media.files import remove
from annotation.media.folder import ClipFolder
from annotation.media.frame_features import Batch, FrameFeature
from annotation.media.points import BLOCK, SHAPE, Points, Track, write_track


class _Table(NamedTuple):
    """Rows in the order in which they came."""

    path: Path
    row: np.dtype

    def __len__(self) -> int:
        return self.path.stat().st_size // self.row.itemsize if self.path.exists() else 0

    def write(self, first: int, rows: np.ndarray) -> None:
        """In place of any that a killed process left from there on."""
        with self.path.open("ab") as file:
            file.truncate(first * self.row.itemsize)
            file.write(rows.astype(self.row.base).tobytes())
            file.flush()
            os.fsync(file.fileno())

    def read(self, rows: np.ndarray | slice) -> np.ndarray:
        return np.array(np.memmap(self.path, self.row, "r", shape=len(self))[rows])


class Pieces:
    """`key` tells one attempt from another that follows someone else, or adds to another track."""

    def __init__(self, folder: ClipFolder, key: str, features: Sequence[FrameFeature]) -> None:
        self._folder, self._root = folder, folder.track / stored.PIECES / key
        for other in set(self._root.parent.glob("*")) - {self._root}:
            remove(other)
        self._root.mkdir(parents=True, exist_ok=True)
        self._order, self._points = self._table("frames", "<i4", ()), self._table("points", "<f4", SHAPE)
        self._count = len(self._order)
        self._row_of = np.full(stored.read_facts(folder).frame_count, -1)
        if self._count:
            self._row_of[self._order.read(slice(None))] = np.arange(self._count)
        # One that the earlier pieces lack is left for another decoding.
        self.features = [feature for feature in features if len(self._rows(feature)) >= self._count]
        for dropped in set(self._root.glob("*")) - {table.path for table in self._tables()}:
            remove(dropped)

    def _table(self, name: str, dtype: str, shape: tuple[int, ...]) -> _Table:
        return _Table(self._root / name, np.dtype((dtype, shape)))

    def _rows(self, feature: FrameFeature) -> _Table:
        return self._table(feature.name, feature.dtype, feature.shape)

    def _tables(self) -> list[_Table]:
        return [self._points, *map(self._rows, self.features), self._order]

    @property
    def done(self) -> np.ndarray:
        return self._row_of >= 0

    def points(self, frames: np.ndarray) -> np.ndarray:
        return self._points.read(self._row_of[frames])

    def add(self, batch: Batch) -> None:
        """A frame that is there stays as it is. The frames' numbers go last, and vouch for the rest."""
        new = self._row_of[batch.frames] < 0
        for table, rows in zip(self._tables(), (batch.points, *batch.rows, batch.frames), strict=True):
            table.write(self._count, rows[new])
        self._row_of[batch.frames[new]] = self._count + np.arange(new.sum())
        self._count += int(new.sum())

    def take_over(self, earlier: Track) -> None:
        """Begin with what a finished track has."""
        self.features = [one for one in self.features if frame_features.is_measured(self._folder, one)]
        frames, points = np.flatnonzero(earlier.tracked), Points(earlier)
        for first in range(0, len(frames), 8 * BLOCK):
            rows = slice(first, first + 8 * BLOCK)
            tables = [frame_features.read_rows(self._folder, one)[rows] for one in self.features]
            self.add(Batch(frames[rows], points[frames[rows]], tables))

    def finish(self) -> None:
        """Put the track in the place of the one before."""
        folder, frames, stamp = self._folder, np.flatnonzero(self.done), f"-{secrets.token_hex(4)}"
        blocks = [frames[first : first + BLOCK] for first in range(0, len(frames), BLOCK)]
        for feature in self.features:
            with frame_features.writing(folder, feature, stamp, len(frames)) as write:
                for block in blocks:
                    write(self._rows(feature).read(self._row_of[block]))
        poses = np.full((len(self._row_of), 4), np.nan)
        for block in blocks:
            poses[block] = [pose_of(points) for points in self.points(block)]
        if np.isnan(poses).all():
            remove(folder.track / stored.POSES)
        else:
            stored.save_array(folder.track / stored.POSES, steadied(poses, stored.read_clock(folder).rate))
        write_track(folder.track / stored.TRACK, self.done, stamp, self.points)
        discard(folder)


def discard(folder: ClipFolder) -> None:
    """Once a track is finished: its pieces, the track before it, and all that was computed from that one."""
    remove(folder.track / stored.PIECES)
    if (track := stored.read_track(folder)) and track.stamp:
        remove(folder.track / stored.POINTS)
        for outdated in [path for path in folder.features.rglob("*.*") if track.stamp not in path.name]:
            with suppress(
                OSError
            ):  # Windows keeps a file that is being read, and nothing will ask for it again
                outdated.unlink()
