"""Lengths and outlines of the lips, brows and lids, in millimetres, averaged over both sides."""

import numpy as np

from models_app.ml.features.geometry import facing_front, head_axes

# Mesh points as (subject's right, subject's left). A point on the midline is its own partner.
_LIPS = (
    *((61, 291), (185, 409), (40, 270), (39, 269), (37, 267), (0, 0)),  # outer edge of the upper lip
    *((146, 375), (91, 321), (181, 405), (84, 314), (17, 17)),  # and of the lower
    *((78, 308), (191, 415), (80, 310), (81, 311), (82, 312), (13, 13)),  # inner edge of the upper lip
    *((95, 324), (88, 318), (178, 402), (87, 317), (14, 14)),  # and of the lower
)
_AROUND_LIPS = ((2, 2), (98, 327), (57, 287), (205, 425), (199, 199), (152, 152))
_EYES = (
    *((107, 336), (55, 285), (105, 334), (52, 282), (70, 300), (46, 276)),  # brow, from the inner end
    *((158, 385), (159, 386), (160, 387), (153, 380), (145, 374), (144, 373)),  # upper lid, then lower
    *((118, 347), (50, 280), (196, 419), (64, 294)),  # cheek and nose
)


def _half_face(mesh: np.ndarray, pairs: tuple[tuple[int, int], ...]) -> tuple[np.ndarray, np.ndarray]:
    """For each pair of points, how far apart they are, and how far down the face."""
    right, left = np.split(facing_front(mesh, np.array(pairs).T.ravel()), 2, axis=1)
    return left[..., 0] - right[..., 0], (left[..., 1] + right[..., 1]) / 2


def mouth_shape(mesh: np.ndarray) -> np.ndarray:
    """The gap between the lips, 27 other lengths, areas and ratios, then the outline of the lips."""
    pairs = _LIPS + _AROUND_LIPS
    widths, heights = _half_face(mesh, pairs)
    heights -= heights[:, len(_LIPS) : len(_LIPS) + 2].mean(axis=1, keepdims=True)
    names = [right for right, _ in pairs]
    wide, down = dict(zip(names, widths.T, strict=True)), dict(zip(names, heights.T, strict=True))
    gap, height = down[14] - down[13], down[17] - down[0]
    outer = _area(widths, heights, [5, 4, 3, 2, 1, 0, 6, 7, 8, 9, 10])
    inner = _area(widths, heights, [16, 15, 14, 13, 12, 11, 17, 18, 19, 20, 21])
    lengths = [
        *(gap, np.sqrt(np.maximum(gap, 0)), down[178] - down[81], down[88] - down[80]),
        *(height, down[13] - down[0], down[17] - down[14], height - gap),
        *(wide[point] for point in (61, 78, 40, 91, 57, 205)),
        *(down[point] for point in (0, 13, 14, 17, 61, 199, 152)),
        *(down[152] - down[17], down[61] - (down[13] + down[14]) / 2),
        *(inner, outer, outer - inner, 100 * height / wide[61], 100 * gap / wide[61]),
    ]
    return np.column_stack([*lengths, widths[:, : len(_LIPS)], heights[:, : len(_LIPS)]])


def _area(widths: np.ndarray, heights: np.ndarray, outline: list[int]) -> np.ndarray:
    """In square centimetres, of the outline that runs from the top of the midline round to its bottom."""
    return np.trapezoid(widths[:, outline], heights[:, outline]) / 100


def eye_shape(mesh: np.ndarray) -> np.ndarray:
    """Brows, lids and cheeks; how much the two eyes differ; and the head's turn, nod and tilt."""
    widths, heights = _half_face(mesh, _EYES)
    lids = facing_front(mesh, np.array([159, 145, 386, 374]))[..., 1]
    right, left = lids[:, 1] - lids[:, 0], lids[:, 3] - lids[:, 2]
    axes = head_axes(mesh)
    pose = axes[:, 2, 0], axes[:, 2, 1], axes[:, 0, 1]
    return np.column_stack([right + left, np.abs(right - left), widths, heights, *pose])
