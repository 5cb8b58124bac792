"""Views that hold the face, mouth or eyes steady."""

from typing import NamedTuple

import numpy as np

from annotation.media import stored
from annotation.media.folder import ClipFolder


class View(NamedTuple):
    """A rectangle by its centre, from the point between the eyes, in outer-eye-corner distances."""

    x: float
    y: float
    width: float
    height: float

    def height_at(self, width: int) -> int:
        return max(1, round(width * self.height / self.width))


WHOLE_FRAME = "frame"
VIEWS = {"face": View(0, 0.3, 2.3, 2.6), "mouth": View(0, 0.78, 1.4, 1.05), "eyes": View(0, -0.05, 1.7, 0.95)}

_RIGHT_EYE, _LEFT_EYE = [33, 133], [263, 362]  # outer corner, inner corner
_SMOOTHING_SECONDS = 0.04


def pose_of(points: np.ndarray) -> np.ndarray:
    """The point between the eyes, their distance and their slope. Their corners stay put in speech."""
    right, left = points[_RIGHT_EYE], points[_LEFT_EYE]
    across = left[0] - right[0]
    x, y = (right + left).mean(0)[:2] / 2
    # With depth, the distance does not shrink when the head turns.
    return np.array([x, y, np.linalg.norm(across), np.arctan2(across[1], across[0])])


def steadied(poses: np.ndarray, rate: float) -> np.ndarray:
    """Fill the frames without a face from their neighbours, and take out the tracker's jitter."""
    seen = np.flatnonzero(~np.isnan(poses[:, 0]))
    known = np.column_stack([poses[seen, :3], np.unwrap(poses[seen, 3])])
    spread = _SMOOTHING_SECONDS * rate
    reach = int(3 * spread) + 1
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / spread) ** 2)
    frames = np.arange(-reach, len(poses) + reach)
    filled = (np.interp(frames, seen, values) for values in known.T)
    smooth = [np.convolve(values, weights / weights.sum(), "valid") for values in filled]
    return np.column_stack(smooth).astype(np.float32)


def read_poses(folder: ClipFolder) -> np.ndarray | None:
    """Frames x (x, y, size, angle), without gaps. None until a face has been found."""
    path = folder.root / stored.POSES
    return np.load(path) if path.exists() else None


def placing(centre: np.ndarray, scale: float | np.ndarray, angle: float, size: tuple[int, int]) -> np.ndarray:
    """The 2 x 3 matrix from a crop of this size to the picture, in which a pixel's corner is whole."""
    cos, sin = np.cos(angle), np.sin(angle)
    matrix = np.empty((2, 3))
    matrix[:, :2] = np.array([[cos, -sin], [sin, cos]]) * scale
    matrix[:, 2] = centre - matrix[:, :2] @ size / 2
    return matrix


def view_matrix(pose: np.ndarray, view: str, width: int) -> np.ndarray:
    x, y, size, angle = pose.tolist()
    shape = VIEWS[view]
    centre = placing(np.array([x, y]), size, angle, (0, 0)) @ (shape.x, shape.y, 1)
    return placing(centre, size * shape.width / width, angle, (width, shape.height_at(width)))
