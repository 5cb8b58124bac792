"""Finding faces in one picture, and the 468 points of one of them."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from annotation.media.cropping import warp
from annotation.media.crops import placing
from annotation.media.tracking.networks import load_network
from annotation.media.tracking.splitting import split_mesh
from annotation.media.tracking.weights import Weights

_DETECTOR_SIDE, _MESH_SIDE, _PATCH_SIDE, _FEATURE_STRIDE = 128, 192, 16, 4
_MARGIN = 1.5  # the networks were trained on crops this much larger than what they measure
_OUTER_EYE_CORNERS = 33, 263


def _anchors(cells: int, each: int) -> np.ndarray:
    rows, columns = np.divmod(np.arange(cells * cells).repeat(each), cells)
    return (np.column_stack([columns, rows]) + 0.5) * _DETECTOR_SIDE / cells


_ANCHORS = np.vstack([_anchors(16, 2), _anchors(8, 6)])


class Region(NamedTuple):
    """A turned square of the picture, with a face in its middle."""

    x: float
    y: float
    side: float
    angle: float = 0

    def matrix(self, pixels: int) -> np.ndarray:
        return placing(self.x, self.y, (self.side, self.side), self.angle, (pixels, pixels))

    def distance(self, other: "Region") -> float:
        """Between the centres, in sides of the larger."""
        return math.hypot(self.x - other.x, self.y - other.y) / max(self.side, other.side)

    def holds_same_face(self, other: "Region") -> bool:
        return self.distance(other) < 0.3

    def fits(self, other: "Region") -> bool:
        """Whether the mesh is as accurate from one as from the other."""
        turned = abs(math.remainder(self.angle - other.angle, math.tau))
        return self.distance(other) < 0.06 and abs(self.side / other.side - 1) < 0.12 and turned < 0.15


class Face(NamedTuple):
    points: np.ndarray
    region: Region  # the one that these points call for


def _slope(points: np.ndarray, start: int, end: int) -> float:
    return math.atan2(
        points.item(end, 1) - points.item(start, 1), points.item(end, 0) - points.item(start, 0)
    )


def _placed(matrix: np.ndarray, points: np.ndarray) -> np.ndarray:
    return cv2.transform(points[None], matrix)[0]


def _around(points: np.ndarray, angle: float) -> tuple[float, float, tuple[float, float]]:
    """The centre and sides of a box that is turned by this angle and holds the points with a margin."""
    cos, sin = math.cos(angle), math.sin(angle)
    level = np.array([[cos, sin], [-sin, cos]], np.float32) @ points.T
    (left, top), (right, bottom) = level.min(1).tolist(), level.max(1).tolist()
    x, y = (left + right) / 2, (top + bottom) / 2
    return cos * x - sin * y, sin * x + cos * y, (_MARGIN * (right - left), _MARGIN * (bottom - top))


def face_of(points: np.ndarray) -> Face:
    angle = _slope(points, *_OUTER_EYE_CORNERS)
    x, y, sides = _around(points[:, :2], angle)
    return Face(points, Region(x, y, max(sides), angle))


class FaceFinder:
    """For one thread at a time."""

    def __init__(self, weights: Weights) -> None:
        split = split_mesh(weights.mesh)
        self._detector = load_network(weights.detector)
        self._trunk = load_network(split.trunk)
        self._refiners = [(refiner, load_network(refiner.model)) for refiner in split.refiners]

    def detect(self, picture: np.ndarray, area: Region) -> Iterator[Region]:
        """Likely faces in the area, surest first. It misses those under a tenth of its side."""
        matrix = area.matrix(_DETECTOR_SIDE)
        twice = warp(picture, matrix / (2, 2, 1), (2 * _DETECTOR_SIDE,) * 2)
        seen = cv2.resize(twice, (_DETECTOR_SIDE,) * 2, interpolation=cv2.INTER_AREA)
        boxes, scores = self._detector(seen - np.float32(127.5), 1 / 127.5)
        likely = np.flatnonzero(scores > 0)
        for anchor in likely[np.argsort(-scores[likely, 0])]:
            box = boxes[anchor].reshape(8, 2)  # centre, size, right eye, left eye and four more points
            placed = _placed(matrix, box + _ANCHORS[anchor])
            side = float(box[1].max()) * area.side / _DETECTOR_SIDE * _MARGIN
            yield Region(placed.item(0, 0), placed.item(0, 1), side, _slope(placed, 2, 3))

    def measure(self, picture: np.ndarray, region: Region) -> Face | None:
        """The face in or near the region. One that has moved is measured again where it now is."""
        for _ in range(3):
            face = self._measure_once(picture, region)
            if face is None or face.region.fits(region):
                break
            region = face.region
        return face

    def _measure_once(self, picture: np.ndarray, region: Region) -> Face | None:
        matrix = region.matrix(_MESH_SIDE)
        seen = warp(picture, matrix, (_MESH_SIDE,) * 2, cv2.BORDER_REPLICATE)
        mesh, score, features = self._trunk(seen, 1 / 255)
        if score.item() < 0:
            return None
        points = mesh.reshape(-1, 3)
        flat = _placed(matrix, self._refined(points[:, :2] / _FEATURE_STRIDE, features) * _FEATURE_STRIDE)
        points *= region.side / _MESH_SIDE  # for the depth
        points[:, :2] = flat
        return face_of(points)

    def _refined(self, points: np.ndarray, features: np.ndarray) -> np.ndarray:
        """Place the lips and eyes again, in cells of the feature map."""
        size = _PATCH_SIDE, _PATCH_SIDE
        for refiner, network in self._refiners:
            angle = _slope(points, *refiner.level)
            matrix = placing(*_around(points[refiner.points], angle), angle, size)
            (in_patch,) = network(warp(features, matrix, size), 1)
            points[refiner.points] = _placed(matrix, in_patch.reshape(-1, 2) / _FEATURE_STRIDE)
        return points
