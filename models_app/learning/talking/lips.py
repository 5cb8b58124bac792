"""Two descriptions of the lips in each frame: the paper's, from their hue, and their tracked shape."""

import cv2
import numpy as np

from annotation.media.crops import read_crops
from annotation.media.stored import read_points
from annotation.media.views import read_poses
from models_app.learning.caching import cached
from models_app.learning.contract import Recording
from models_app.learning.rules.face import read_face
from models_app.learning.rules.geometry import COLUMN
from models_app.learning.talking.detector import Lips

LIP_HUE, HUE_WIDTH = 0.0, 0.23
ANGLES = 18
CROP_WIDTH = 64
_SHAPE = [COLUMN[name] for name in ("NO", "KL", "IJ", "CM", "CK", "KN", "OL")]


def tracked_shape(recording: Recording) -> Lips | None:
    """How the mouth's distances differ from the subject's neutral face. None without a tracked face."""
    face = read_face(recording)
    return face and Lips((face.distances - face.at_rest)[:, _SHAPE], recording.clock)


def hue_shape(recording: Recording) -> Lips | None:
    """The `polar_moments` of each frame in which the tracker finds the mouth."""
    folder, mesh = recording.folder, read_points(recording.folder)
    if mesh is None or read_poses(folder) is None:
        return None

    def compute() -> np.ndarray:
        moments = np.array([polar_moments(redness(crop)) for crop in read_crops(folder, "mouth", CROP_WIDTH)])
        return np.where(np.isnan(mesh[:, 0, :1]), np.nan, moments).astype(np.float32)

    return Lips(cached(folder, "hue-1", compute), recording.clock)


LIP_FEATURES = {"shape": tracked_shape, "hue": hue_shape}


def redness(picture: np.ndarray) -> np.ndarray:
    """1 - (h - h0)^2 / w^2, and 0 beyond w, with hue running from 0 round to 1."""
    hue = cv2.cvtColor(picture.astype(np.float32), cv2.COLOR_RGB2HSV)[..., 0] / 360
    away = (hue - LIP_HUE + 0.5) % 1 - 0.5
    return np.maximum(1 - (away / HUE_WIDTH) ** 2, 0)


def polar_moments(red: np.ndarray) -> np.ndarray:
    """The mean, then the variance, of the radius along 18 rays from the centre of gravity."""
    sums = cv2.moments(red)
    if not sums["m00"]:
        return np.zeros(2 * ANGLES)
    centre = sums["m10"] / sums["m00"], sums["m01"] / sums["m00"]
    radii = np.arange(red.shape[1] // 2)
    flags = cv2.INTER_LINEAR | cv2.WARP_FILL_OUTLIERS
    rays = cv2.warpPolar(red, (len(radii), ANGLES), centre, len(radii), flags)
    shares = rays / np.maximum(rays.sum(axis=1, keepdims=True), 1e-6)
    mean = shares @ radii
    return np.concatenate([mean, shares @ radii**2 - mean**2])
