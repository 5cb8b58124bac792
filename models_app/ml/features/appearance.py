"""How the steadied mouth and eyes look: teeth, tongue and wrinkles, which points do not show."""

from typing import NamedTuple

import cv2
import numpy as np

from annotation.media.cropping import crop
from annotation.media.crops import VIEWS

WIDTH = 48
CELL = 8
DIRECTIONS = 8
_LIP_POINTS = [13, 14, 61, 291]


class Looks(NamedTuple):
    """Each is frames by values, of the picture averaged with its mirror image."""

    shading: np.ndarray
    edges: np.ndarray
    redness: np.ndarray


def mouth_picture(picture: np.ndarray, pose: np.ndarray, mesh: np.ndarray) -> np.ndarray:
    """The mouth view, moved to follow the lips and drawn a little closer."""
    size, angle = pose[2] * 0.62, pose[3]
    above = mesh[_LIP_POINTS, :2].mean(axis=0) - size * VIEWS["mouth"].y * np.array(
        [-np.sin(angle), np.cos(angle)]
    )
    return _whole_cells(crop(picture, np.array([*above, size, angle]), "mouth", WIDTH))


def eye_picture(picture: np.ndarray, pose: np.ndarray, mesh: np.ndarray) -> np.ndarray:
    return _whole_cells(crop(picture, pose, "eyes", WIDTH))


def _whole_cells(picture: np.ndarray) -> np.ndarray:
    spare = len(picture) % CELL
    return picture[spare // 2 :][: len(picture) - spare]


def looks(pictures: np.ndarray) -> Looks:
    """Of RGB pictures. None of the three changes with the strength of the light."""
    red, green, blue = np.moveaxis(pictures.astype(np.float32), -1, 0)
    grey = 0.3 * red + 0.59 * green + 0.11 * blue
    skin = np.median(grey[:, :4], axis=(1, 2), keepdims=True) + 1
    return Looks(
        _folded(_pooled(grey / skin, 2, 3)),
        _edges(grey),
        _folded(_pooled((red - green) / (red + green + blue + 10), 4, 6)),
    )


def _pooled(values: np.ndarray, high: int, wide: int) -> np.ndarray:
    count, height, width = values.shape
    small = cv2.resize(
        values.reshape(-1, width), None, fx=1 / wide, fy=1 / high, interpolation=cv2.INTER_AREA
    )
    return small.reshape(count, height // high, width // wide)


def _folded(values: np.ndarray) -> np.ndarray:
    both = values + values[:, :, ::-1]
    return both[:, :, : (values.shape[2] + 1) // 2].reshape(len(values), -1) / 2


def _edges(grey: np.ndarray) -> np.ndarray:
    """Histograms of oriented gradients (Dalal and Triggs 2005) in blocks of two by two cells."""
    down, across = np.gradient(grey, axis=(1, 2))
    strength = np.hypot(down, across)
    turn = np.arctan2(down, across) * (DIRECTIONS / np.pi) % DIRECTIONS
    distances = (np.abs(turn - 0.5 - direction) for direction in range(DIRECTIONS))
    shares = (np.maximum(np.maximum(1 - d, d - (DIRECTIONS - 1)), 0) for d in distances)
    cells = np.stack([_pooled(strength * share, CELL, CELL) for share in shares], axis=-1)
    blocks = np.lib.stride_tricks.sliding_window_view(cells, (2, 2), axis=(1, 2))
    blocks = _unit(np.minimum(_unit(blocks), 0.2))
    # A mirror reverses the blocks, the directions and the cells within a block.
    both = blocks + blocks[:, :, ::-1, ::-1, :, ::-1]
    return both[:, :, : (both.shape[2] + 1) // 2].reshape(len(grey), -1) / 2


def _unit(blocks: np.ndarray) -> np.ndarray:
    return blocks / np.sqrt((blocks**2).sum(axis=(3, 4, 5), keepdims=True) + 1e-6)
