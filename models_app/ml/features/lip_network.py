"""What the tracker's own network sees in the lips, just before it turns that into points."""

import cmath
import threading

import numpy as np
from cv2 import BORDER_REPLICATE

from annotation.media.cropping import warp
from annotation.media.crops import placing
from annotation.media.tracking.networks import Network, load_network
from annotation.media.tracking.splitting import between, graph_of, split_mesh, tensor_named
from annotation.media.tracking.weights import weights

FACE_SIDE, MAP_SIDE, PATCH_SIDE = 192, 48, 16
# The networks were trained on crops this much larger than what they measure.
MARGIN = 1.5
_this_thread = threading.local()


def _up_to(model: bytes, layer: str) -> Network:
    return load_network(between(model, graph_of(model).Inputs(0), [tensor_named(model, layer)]))


def _box(points: np.ndarray) -> tuple[complex, tuple[float, float]]:
    low, high = complex(points.real.min(), points.imag.min()), complex(points.real.max(), points.imag.max())
    return (low + high) / 2, (MARGIN * (high - low).real, MARGIN * (high - low).imag)


class LipNetwork:
    def __init__(self) -> None:
        split = split_mesh(weights().mesh)
        self._feature_map = _up_to(split.trunk, "p_re_lu_3")
        self._lips = _up_to(split.refiners[0].model, "p_re_lu_30")
        self._lip_points = split.refiners[0].points

    def __call__(self, picture: np.ndarray, angle: float, mesh: np.ndarray) -> np.ndarray:
        """512 values. `angle` is the slope of the face."""
        turn = cmath.rect(1, angle)
        level = (mesh[:, 0] + 1j * mesh[:, 1]) / turn
        centre, sides = _box(level)
        side, at, size = max(sides), centre * turn, (FACE_SIDE, FACE_SIDE)
        face = warp(picture, placing(at.real, at.imag, (side, side), angle, size), size, BORDER_REPLICATE)
        (feature_map,) = self._feature_map(face, 1 / 255)
        at, sides = _box(((level[self._lip_points] - centre) / side + (0.5 + 0.5j)) * MAP_SIDE)
        size = PATCH_SIDE, PATCH_SIDE
        return self._lips(warp(feature_map, placing(at.real, at.imag, sides, 0, size), size), 1)[0].ravel()


def lip_network() -> LipNetwork:
    """Setting it up costs as much as a short clip, and an interpreter serves one thread."""
    if not hasattr(_this_thread, "network"):
        _this_thread.network = LipNetwork()
    return _this_thread.network
