"""The mouth and the eyes of each frame, and what they are like in this subject at rest and lately."""

from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.ndimage import convolve1d

from annotation.media import stored
from annotation.media.folder import ClipFolder
from annotation.media.frame_features import FrameFeature, read_rows
from models_app.ml.base import ClipData, NeutralFrame
from models_app.ml.caching import cached
from models_app.ml.features import appearance, shape
from models_app.ml.features.mesh_network import mesh_network

SAMPLED_FRAMES_A_CLIP = 1000
# One neutral frame would carry its noise and its light into every other. So rest is the median of the
# stiller half of this share of frames: those most like the coder's choice, or else with the closest lips.
RESTING_SHARE = 0.25
# Light and pose drift, so a frame is also compared with the mean of this many seconds on either side.
NEARBY_SECONDS = 3


class Region(NamedTuple):
    """`parts` has the widths of lengths, outline, shading, edges, redness and what the lip network sees."""

    name: str
    shape: Callable[[np.ndarray], np.ndarray]
    picture: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
    parts: tuple[int, ...]

    @property
    def feature(self) -> FrameFeature:
        return FrameFeature(f"fusion-{self.name}-2", (sum(self.parts),), "<f2", self._look, self._rows)

    def _look(
        self, picture: np.ndarray, points: np.ndarray, pose: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        inner = mesh_network().lips(picture, pose[3], points) if self is MOUTH else np.zeros(0)
        return self.picture(picture, pose, points), inner

    def _rows(self, looks: list[tuple], mesh: np.ndarray, size: tuple[int, int]) -> np.ndarray:
        crops, inner = map(np.array, zip(*looks, strict=True))
        return np.column_stack([self.shape(mesh), *appearance.looks(crops), inner])


MOUTH = Region("mouth", shape.mouth_shape, appearance.mouth_picture, (28, 44, 128, 288, 32, 512))
EYES = Region("eyes", shape.eye_shape, appearance.eye_picture, (34, 3, 96, 192, 24))


def read_region(folder: ClipFolder, region: Region) -> np.ndarray | None:
    """One row a frame, NaN without a face. None when no face was found in the clip."""
    return read_rows(folder, region.feature) if stored.has_face(folder) else None


def nearby_mean(clip: ClipData, region: Region, rows: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """For each of these frames, the mean of the `rows` around it that show a face."""
    seconds = (clip.clock.middles - clip.clock.middles[0]).astype(int)

    def for_each_second() -> np.ndarray:
        starts = np.searchsorted(seconds, np.arange(seconds[-1] + 2))
        pieces = (rows[first:after] for first, after in pairwise(starts))
        seen = (piece[~np.isnan(piece[:, 0])].astype(np.float32) for piece in pieces)
        sums = np.array([np.append(piece.sum(axis=0), np.float32(len(piece))) for piece in seen])
        around = convolve1d(sums, np.ones(2 * NEARBY_SECONDS + 1), axis=0, mode="constant")
        return around[:, :-1] / np.maximum(around[:, -1:], 1)

    name = f"fusion-{region.name}-nearby-2"
    return cached(clip.folder, name, for_each_second, mapped=True)[seconds[frames]]


def resting(clip: ClipData, region: Region) -> np.ndarray:
    """From the subject's own clips, without their labels. The recording must show a face."""
    tracked = [f for f in clip.subject_folders if stored.has_face(f)] or [clip.folder]
    versions = tuple(map(stored.tracking_version, tracked))
    return _resting(tuple(tracked), versions, clip.neutral, region)


@lru_cache(maxsize=1024)
def _resting(
    folders: tuple[ClipFolder, ...], versions: tuple[int, ...], chosen: NeutralFrame | None, region: Region
) -> np.ndarray:
    """`versions` is only part of the key, so that tracking a clip again is noticed."""
    frames, motion = map(np.concatenate, zip(*(_sample(folder, region) for folder in folders), strict=True))
    lengths = frames[:, : region.parts[0]]
    spread = lengths.std(axis=0) + 1e-6
    if (neutral := _lengths_in(chosen, region)) is not None:
        likely = _lowest((np.abs(lengths - neutral) / spread).sum(axis=1), RESTING_SHARE)
    else:
        # Mouths are open for most of a sentence, but brows and lids are at rest most of the time.
        likely = _lowest(lengths[:, 0], RESTING_SHARE if region is MOUTH else 1)
    still = _lowest((motion[likely] / spread).sum(axis=1), 0.5)
    return np.median(frames[likely][still], axis=0)


def _lowest(values: np.ndarray, share: float) -> np.ndarray:
    return values <= np.quantile(values, share)


def _lengths_in(neutral: NeutralFrame | None, region: Region) -> np.ndarray | None:
    if neutral is None or (rows := read_region(neutral.folder, region)) is None:
        return None
    return None if np.isnan(rows[neutral.frame, 0]) else rows[neutral.frame, : region.parts[0]]


def _sample(folder: ClipFolder, region: Region) -> tuple[np.ndarray, np.ndarray]:
    """Evenly spaced rows that show a face, and how much the lengths change around each."""
    rows = read_region(folder, region)
    assert rows is not None
    seen = np.flatnonzero(~np.isnan(rows[:, 0]))
    places = np.arange(0, len(seen), len(seen) // SAMPLED_FRAMES_A_CLIP + 1)
    before, now, after = (
        rows[seen.take(places + step, mode="clip")].astype(np.float32) for step in (-1, 0, 1)
    )
    return now, np.abs(after - before)[:, : region.parts[0]]
