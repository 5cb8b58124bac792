"""Views that hold the face, mouth or eyes steady."""

import cmath
import math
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

_EYE_CORNERS = np.array([33, 133, 362, 263])
_SMOOTHING_SECONDS = 0.04


def pose_of(points: np.ndarray) -> np.ndarray:
    """The point between the eyes, their distance and their slope. Their corners stay put in speech."""
    right, inner_right, inner_left, left = points[_EYE_CORNERS].tolist()
    x, y = ((right[axis] + inner_right[axis] + inner_left[axis] + left[axis]) / 4 for axis in (0, 1))
    # With depth, the distance does not shrink when the head turns.
    return np.array([x, y, math.dist(right, left), math.atan2(left[1] - right[1], left[0] - right[0])])


def steadying_reach(rate: float) -> int:
    """How many frames on either side have a part in a steadied pose."""
    return int(3 * _SMOOTHING_SECONDS * rate) + 1


def steadied(poses: np.ndarray, rate: float) -> np.ndarray:
    """Fill the frames without a face from their neighbours, and take out the tracker's jitter."""
    seen = np.flatnonzero(~np.isnan(poses[:, 0]))
    known = np.column_stack([poses[seen, :3], np.unwrap(poses[seen, 3])])
    spread, reach = _SMOOTHING_SECONDS * rate, steadying_reach(rate)
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / spread) ** 2)
    frames = np.arange(-reach, len(poses) + reach)
    filled = (np.interp(frames, seen, values) for values in known.T)
    smooth = [np.convolve(values, weights / weights.sum(), "valid") for values in filled]
    return np.column_stack(smooth).astype(np.float32)


def read_poses(folder: ClipFolder) -> np.ndarray | None:
    """Frames x (x, y, size, angle), without gaps. None until a face has been found."""
    path = folder.track / stored.POSES
    return np.load(path)[folder.frames] if path.exists() else None


def placing(
    x: float, y: float, sides: tuple[float, float], angle: float, size: tuple[int, int]
) -> np.ndarray:
    """The 2 x 3 matrix that lays a crop of `size` on a turned rectangle. Pixels' corners are whole."""
    cos, sin = math.cos(angle), math.sin(angle)
    (width, height), (columns, rows) = sides, size
    return np.array(
        [
            [cos * width / columns, -sin * height / rows, x - (cos * width - sin * height) / 2],
            [sin * width / columns, cos * height / rows, y - (sin * width + cos * height) / 2],
        ]
    )


def view_matrix(pose: np.ndarray, view: str, width: int) -> np.ndarray:
    x, y, size, angle = pose.tolist()
    shape = VIEWS[view]
    centre = complex(x, y) + complex(shape.x, shape.y) * cmath.rect(size, angle)
    sides = size * shape.width, size * shape.height
    return placing(centre.real, centre.imag, sides, angle, (width, shape.height_at(width)))
