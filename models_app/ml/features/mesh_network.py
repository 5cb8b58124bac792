"""What the tracker's network knows beyond its points: how the lips look to it, and where the irises are."""

import cmath
import threading
from functools import cached_property

import numpy as np
from cv2 import BORDER_REPLICATE

from annotation.media.cropping import warp
from annotation.media.crops import placing
from annotation.media.tracking.networks import Network, load_network
from annotation.media.tracking.splitting import between, graph_of, split_mesh, tensor_named
from annotation.media.tracking.weights import weights

FACE_SIDE, MAP_SIDE, PATCH_SIDE = 192, 48, 16
PATCH_PIXELS = PATCH_SIDE * FACE_SIDE / MAP_SIDE
EYE_CORNERS = [33, 133], [263, 362]
# The networks were trained on crops this much larger than what they measure.
MARGIN = 1.5
_this_thread = threading.local()


def _up_to(model: bytes, layer: str) -> Network:
    return load_network(between(model, graph_of(model).Inputs(0), [tensor_named(model, layer)]))


def _box(points: np.ndarray) -> tuple[complex, tuple[float, float]]:
    low, high = complex(points.real.min(), points.imag.min()), complex(points.real.max(), points.imag.max())
    return (low + high) / 2, (MARGIN * (high - low).real, MARGIN * (high - low).imag)


class MeshNetwork:
    """`angle` is the slope of the face."""

    def __init__(self) -> None:
        split = split_mesh(weights().mesh)
        self._feature_map = _up_to(split.trunk, "p_re_lu_3")
        self._lips = _up_to(split.refiners[0].model, "p_re_lu_30")
        self._refiners = split.refiners

    @cached_property
    def _irises(self) -> list[Network]:
        """Each takes the patch that the refiner of that eye takes."""
        mesh, networks = weights().mesh, []
        for refiner, layer in zip(self._refiners[1:], ("conv_left_iris", "conv_right_iris"), strict=True):
            eye = graph_of(refiner.model)
            patch = tensor_named(mesh, eye.Tensors(eye.Inputs(0)).Name().decode())
            networks.append(load_network(between(mesh, patch, [tensor_named(mesh, layer)])))
        return networks

    def lips(self, picture: np.ndarray, angle: float, mesh: np.ndarray) -> np.ndarray:
        """512 values, from just before the network turns them into points."""
        feature_map, cells = self._look(picture, angle, mesh)
        return self._lips(_patch(feature_map, *_box(cells[self._refiners[0].points])), 1)[0].ravel()

    def irises(self, picture: np.ndarray, angle: float, mesh: np.ndarray) -> np.ndarray:
        """For the subject's right eye and their left, x + iy of the iris from midway between the corners.

        The unit is the distance between the outer corners of the two eyes.
        """
        feature_map, cells = self._look(picture, angle, mesh)
        found = []
        for refiner, network, corners in zip(self._refiners[1:], self._irises, EYE_CORNERS, strict=True):
            at, sides = _box(cells[refiner.points])
            x, y = (network(_patch(feature_map, at, sides), 1)[0].ravel()[:2] / PATCH_PIXELS - 0.5) * sides
            found.append(at + complex(x, y) - cells[corners].mean())
        return np.array(found) / abs(cells[33] - cells[263])

    def _look(self, picture: np.ndarray, angle: float, mesh: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The feature map of the levelled face, and the points as x + iy in its cells."""
        turn = cmath.rect(1, angle)
        level = (mesh[:, 0] + 1j * mesh[:, 1]) / turn
        centre, sides = _box(level)
        side, at, size = max(sides), centre * turn, (FACE_SIDE, FACE_SIDE)
        face = warp(picture, placing(at.real, at.imag, (side, side), angle, size), size, BORDER_REPLICATE)
        (feature_map,) = self._feature_map(face, 1 / 255)
        return feature_map, ((level - centre) / side + (0.5 + 0.5j)) * MAP_SIDE


def _patch(feature_map: np.ndarray, at: complex, sides: tuple[float, float]) -> np.ndarray:
    size = PATCH_SIDE, PATCH_SIDE
    return warp(feature_map, placing(at.real, at.imag, sides, 0, size), size)


def mesh_network() -> MeshNetwork:
    """Setting it up costs as much as a short clip, and an interpreter serves one thread."""
    if not hasattr(_this_thread, "network"):
        _this_thread.network = MeshNetwork()
    return _this_thread.network
