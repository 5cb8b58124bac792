"""What is measured of a tracked face in each frame, once a clip."""

from typing import NamedTuple

import numpy as np

from annotation.media.folder import ClipFolder
from annotation.media.points import BLOCK, Points
from annotation.media.stored import read_clock, read_points
from models_app.ml.caching import cached
from models_app.ml.features import geometry
from models_app.ml.features.geometry import COLUMN, POINTS

# Short enough to keep a lip closure that lasts one frame at 25 frames a second.
SMOOTHING_SECONDS = 0.015
MOTION_SECONDS = 0.08

# No muscle changes these quickly, so their flutter from frame to frame is the tracker's.
_SLOW = [COLUMN[name] for name in ("DD1", "AE", "A1E1", "HH1")]
_B, _B1, _C, _I, _J = (list(POINTS).index(name) for name in ("B", "B1", "C", "I", "J"))


class Measures(NamedTuple):
    """One row a frame, NaN without a face. Lengths are millimetres."""

    distances: np.ndarray
    # Where the points that muscles hardly move were found: x and y of B, B1 and C, and x of the mouth.
    anchors: np.ndarray
    # The unit vector into the head, in the camera's axes.
    heading: np.ndarray
    # How fast the distances change, in millimetres a second.
    motion: np.ndarray
    # The size of the tracker's error in this frame, from second differences.
    flutter: np.ndarray
    # The gap between the lips around this frame. Between two syllables the tracker can miss a narrow one.
    parting: np.ndarray

    @property
    def seen(self) -> np.ndarray:
        return ~np.isnan(self.motion)

    def at(self, frames: int | slice | np.ndarray) -> "Measures":
        return Measures(*(np.asarray(part[frames]) for part in self))


def read_measures(folder: ClipFolder) -> Measures | None:
    """None until the clip has been tracked."""
    mesh = read_points(folder)
    if mesh is None:
        return None
    # Each measure is stored whole, so that reading one of them touches few pages of a long clip's file.
    table = cached(folder, "measures-2", lambda: np.asfortranarray(_measure(mesh, folder)), mapped=True)
    lengths, anchors, heading, rest = np.split(np.asarray(table), np.cumsum([len(COLUMN), 7, 3]), axis=1)
    return Measures(lengths, anchors, heading, *rest.T)


def _measure(mesh: Points, folder: ClipFolder) -> np.ndarray:
    clock = read_clock(folder)
    raw = np.concatenate([_rows(mesh[first : first + BLOCK]) for first in range(0, len(mesh), BLOCK)])
    steady = geometry.smoothed(raw, clock, SMOOTHING_SECONDS)
    lengths = steady[:, : len(COLUMN)]
    drift = np.abs(lengths - geometry.smoothed(lengths, clock, MOTION_SECONDS)).sum(axis=1)
    motion = geometry.smoothed(drift, clock, MOTION_SECONDS) / MOTION_SECONDS
    bends = np.diff(raw[:, _SLOW], n=2, axis=0, prepend=np.nan, append=np.nan)
    flutter = np.sqrt(np.mean(bends**2, axis=1) / 6)
    parting = geometry.smoothed(lengths[:, COLUMN["NO"]], clock, MOTION_SECONDS)
    return np.column_stack([steady, motion, flutter, parting]).astype(np.float32)


def _rows(mesh: np.ndarray) -> np.ndarray:
    points = geometry.named_points(mesh)
    fixed = points[:, [_B, _B1, _C]].reshape(len(mesh), -1)
    mouth = points[:, [_I, _J], 0].mean(axis=1)
    return np.column_stack([geometry.distances(points), fixed, mouth, geometry.head_axes(mesh)[:, 2]])
