"""What the picture shows and the tracked points do not: furrows, the brows' own hair, teeth, an open mouth.

All is read from the logarithm of brightness, so that a dimmer light or a darker skin changes little.
"""

import math
import statistics
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np
from scipy.special import expit

from annotation.media.cropping import warp
from models_app.ml.features.geometry import EYE_SPAN, MIRROR, head_axes
from models_app.ml.features.measures import PLACES

# The face is turned to the front at one pixel a millimetre, with the point between the eyes at `ORIGIN`.
SIZE, ORIGIN = (128, 168), (64, 52)
_MIN_PIXELS_A_MILLIMETRE = 1.4
_MARGIN = 15  # millimetres beyond the mesh, as far as any place is read
BROW_REACH = 8
_DOWN = np.arange(-BROW_REACH, BROW_REACH + 1)

_PLACES = PLACES | {"skin": (50, 101)}
_MIDDLES = np.zeros((2, len(_PLACES), 468), np.float32)
for _row, _points in enumerate(_PLACES.values()):
    _MIDDLES[0, _row, list(_points)] = _MIDDLES[1, _row, [MIRROR[p] for p in _points]] = 1 / len(_points)


class GreyFace(NamedTuple):
    """The part of a picture from `corner` on that holds the face, made `shrink` times smaller."""

    picture: np.ndarray
    corner: tuple[int, int]
    shrink: int


def grey_face(picture: np.ndarray, mesh: np.ndarray) -> GreyFace:
    """Only this is done between two decodings. The rest takes half as long for many faces in a row."""
    pixels, sides = _pixels_a_millimetre(mesh), picture.shape[1::-1]
    shrink, margin = max(1, int(pixels / _MIN_PIXELS_A_MILLIMETRE)), _MARGIN * pixels
    (left, right), (top, bottom) = (
        [
            shrink * (min(max(0, int(end / shrink)), side // shrink - 1) + after)
            for after, end in enumerate((mesh[:, axis].min() - margin, mesh[:, axis].max() + margin))
        ]
        for axis, side in enumerate(sides)
    )
    grey = cv2.cvtColor(picture[top:bottom, left:right], cv2.COLOR_RGB2GRAY)
    size = (right - left) // shrink, (bottom - top) // shrink
    return GreyFace(cv2.resize(grey, size, interpolation=cv2.INTER_AREA), (left, top), shrink)


def _pixels_a_millimetre(mesh: np.ndarray) -> float:
    return math.dist(mesh[33].tolist(), mesh[263].tolist()) / EYE_SPAN


def read_furrows(faces: Sequence[GreyFace], mesh: np.ndarray) -> np.ndarray:
    """Frames by `PLACES` by the subject's right and left."""
    return np.array([_furrows(*_frontal(*one)) for one in zip(faces, mesh, head_axes(mesh), strict=True)])


def _furrows(light: np.ndarray, points: np.ndarray) -> np.ndarray:
    """A brow's hair is in millimetres above its tracked points."""
    smooth = cv2.GaussianBlur(light, (0, 0), 1.2)
    dx, dy = (cv2.Sobel(smooth, -1, *order, scale=1 / 8) for order in ((1, 0), (0, 1)))
    xx, yy, xy = (cv2.Sobel(smooth, -1, *order, scale=1 / 4) for order in ((2, 0), (0, 2), (1, 1)))
    # A furrow is a dark line: brightness curves upwards across it, and not along it.
    upright, level = np.maximum(xx - np.abs(yy), 0), np.maximum(yy - np.abs(xx), 0)
    any_way = np.maximum((xx + yy) / 2 + cv2.magnitude((xx - yy) / 2, xy), 0)
    gap = max(float(points[14, 1] - points[13, 1]), 0)
    sides = []
    for middles in _MIDDLES @ points - 0.5:
        box = partial(_box, dict(zip(_PLACES, middles.tolist(), strict=True)))
        skin = statistics.median(box("skin", light, 16, 12).ravel().tolist())
        mouth = _row_means(box("teeth showing", light, 14, max(round(gap), 1))) - skin
        # The iris has upright edges, and lashes level ones.
        across, down = (_mean(np.abs(box("iris showing", slope, 20, 8))) + 1e-4 for slope in (dx, dy))
        sides.append(
            (
                _depth(box("frown lines", upright, 18, 14, up=1)),
                _depth(box("forehead lines", level, 36, 14)),
                _depth(box("lines above the brow", level, 20, 10, up=12)),
                _depth(box("nose wrinkles", any_way, 8, 12)),
                _depth(box("chin dimples", any_way, 26, 12)),
                np.log(across / down),
                _darkest(box("inner brow hair", smooth, 8, len(_DOWN))),
                _darkest(box("outer brow hair", smooth, 8, len(_DOWN))),
                gap * _mean(expit(-(mouth + 0.7) / 0.15)),
                gap * _mean(expit((mouth + 0.1) / 0.1)),
            )
        )
    return np.transpose(sides)


def _frontal(face: GreyFace, mesh: np.ndarray, axes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The face's log brightness, and where the mesh lies in it."""
    pixels = _pixels_a_millimetre(mesh)
    axes = axes[:2, :2].T * pixels
    corner = mesh[[33, 133, 362, 263], :2].mean(axis=0) - axes @ ORIGIN
    # Interpolation alone would skip pixels when shrinking, so cut larger and then average.
    times = min(2, max(1, int(pixels / face.shrink + 0.5)))
    matrix = np.column_stack([axes / times, corner - face.corner]) / face.shrink
    large = warp(face.picture, matrix, (SIZE[0] * times, SIZE[1] * times), cv2.BORDER_REPLICATE)
    grey = cv2.resize(large, SIZE, interpolation=cv2.INTER_AREA).astype(np.float32)
    return np.log(grey + 10), np.clip(
        (mesh[:, :2] - corner) @ cv2.invert(axes, flags=cv2.DECOMP_SVD)[1].T, 1, SIZE
    )


def _box(
    middles: dict[str, list[float]], place: str, image: np.ndarray, width: int, height: int, up: float = 0
) -> np.ndarray:
    x, y = middles[place]
    return cv2.getRectSubPix(image, (width, height), (x, y - up))


def _mean(values: np.ndarray) -> float:
    """On so few values, OpenCV is many times as quick as NumPy."""
    return cv2.mean(values)[0]


def _row_means(values: np.ndarray) -> np.ndarray:
    return cv2.reduce(values, 1, cv2.REDUCE_AVG).ravel()


def _depth(curvature: np.ndarray) -> float:
    """0 on smooth skin, and about 3 in a deep furrow."""
    return math.log1p(1000 * _mean(curvature))


def _darkest(strip: np.ndarray) -> float:
    """How far above the strip's middle its darkest band lies, once the light's slope is taken out."""
    profile = _row_means(strip)
    profile -= (profile[-1] - profile[0]) * _DOWN / (2 * BROW_REACH)
    weights = np.exp((profile.min() - profile) / 0.05)
    return float(-weights @ _DOWN / weights.sum())
