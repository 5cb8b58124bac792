"""What the tracker's own network sees in the lips, just before it turns that into points."""

import cmath
import threading

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from cv2 import BORDER_REPLICATE

from annotation.media.crops import warp
from annotation.media.tracking.networks import Network, between, split_mesh, swallow_greeting
from annotation.media.tracking.weights import weights
from annotation.media.views import placing

FACE_SIDE, MAP_SIDE, PATCH_SIDE = 192, 48, 16
# The networks were trained on crops this much larger than what they measure.
MARGIN = 1.5
_this_thread = threading.local()


def _up_to(model: bytes, layer: bytes) -> Network:
    graph = schema.Model.GetRootAs(model).Subgraphs(0)
    names = [graph.Tensors(number).Name() for number in range(graph.TensorsLength())]
    return Network(between(model, graph.Inputs(0), [names.index(layer)]))


def _box(points: np.ndarray) -> tuple[complex, tuple[float, float]]:
    low, high = complex(points.real.min(), points.imag.min()), complex(points.real.max(), points.imag.max())
    return (low + high) / 2, (MARGIN * (high - low).real, MARGIN * (high - low).imag)


class LipNetwork:
    def __init__(self) -> None:
        swallow_greeting(weights().detector)
        split = split_mesh(weights().mesh)
        self._feature_map = _up_to(split.trunk, b"p_re_lu_3")
        self._lips = _up_to(split.refiners[0].model, b"p_re_lu_30")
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
        return self._lips(warp(feature_map, placing(at.real, at.imag, sides, 0, size), size))[0].ravel()


def lip_network() -> LipNetwork:
    """Setting it up costs as much as a short clip, and an interpreter serves one thread."""
    if not hasattr(_this_thread, "network"):
        _this_thread.network = LipNetwork()
    return _this_thread.network
