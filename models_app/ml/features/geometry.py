"""The named points of a face and the distances between them, with the head's pose and size taken out."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from annotation.domain.clock import FrameClock

# Every face is scaled to this many millimetres between the outer eye corners, an adult's average.
EYE_SPAN = 90.0

# Each is the middle of two mesh points. A, B, ... are on the subject's right; A1, B1, ... on the left.
POINTS = {
    "A": (33, 33), "A1": (263, 263),  # outer eye corner
    "B": (133, 133), "B1": (362, 362),  # inner eye corner
    "D": (55, 107), "D1": (285, 336),  # inner brow
    "E": (53, 63), "E1": (283, 293),  # outer brow
    "F": (159, 159), "F1": (386, 386),  # top of the eye
    "G": (145, 145), "G1": (374, 374),  # bottom of the eye
    "X": (33, 133), "Y": (263, 362),  # eye centre
    "H": (64, 129), "H1": (294, 358),  # outer nostril
    "C": (2, 2),  # between the nostrils
    "I": (61, 61), "J": (291, 291),  # mouth corner
    "K": (0, 0), "L": (17, 17),  # top of the upper lip, bottom of the lower
    "M": (152, 175),  # chin
    # The inner edges of the lips, which the paper's detectors could not find.
    "N": (13, 13), "O": (14, 14),
}  # fmt: skip
MESH_POINTS = np.array(list(POINTS.values()))

_PAIRS = (
    "B-D B1-D1 A-E A1-E1 D-D1 F-G F1-G1 G-X G1-Y F-X F1-Y H-H1 I-B J-B1 C-I C-J I-J C-K K-L C-M N-O K-N O-L"
)
DISTANCES = {pair.replace("-", ""): tuple(pair.split("-")) for pair in _PAIRS.split()}
COLUMN = {name: column for column, name in enumerate(DISTANCES)}
_ENDS = np.array([[list(POINTS).index(end) for end in ends] for ends in DISTANCES.values()]).T

# For the points that are measured: the same point on the subject's left. The midline is its own mirror image.
MIRROR = {
    33: 263, 133: 362, 55: 285, 107: 336, 105: 334, 52: 282, 53: 283, 63: 293, 65: 295, 66: 296, 158: 385,
    159: 386, 160: 387, 144: 373, 145: 374, 153: 380, 50: 280, 101: 330, 118: 347, 64: 294, 129: 358,
    188: 412, 196: 419, 61: 291, 37: 267, 39: 269,
} | {point: point for point in (0, 2, 9, 13, 14, 17, 151, 152, 175, 199)}  # fmt: skip

# Skin over bone, right side then left: eye corners, temples, cheekbones and the top of the forehead.
_RIGHT = [33, 133, 127, 234, 162, 21, 54, 103, 67]
_LEFT = [263, 362, 356, 454, 389, 251, 284, 332, 297]
_TOP, _BOTTOM = [10, 109, 338], [2, 97, 326]


def head_axes(mesh: np.ndarray) -> np.ndarray:
    """For each frame, unit rows that point to the subject's left, down the face and into the head."""
    across = (mesh[:, _LEFT] - mesh[:, _RIGHT]).sum(axis=1)
    across /= np.linalg.norm(across, axis=1, keepdims=True)
    back = np.cross(across, (mesh[:, _BOTTOM] - mesh[:, _TOP]).sum(axis=1))
    back /= np.linalg.norm(back, axis=1, keepdims=True)
    return np.stack([across, np.cross(back, across), back], axis=1)


def head_angles(mesh: np.ndarray) -> np.ndarray:
    """Degrees by which the head is turned to the subject's left, raised, and tilted to their left."""
    axes = head_axes(mesh)
    tilt = np.arctan2(axes[:, 0, 1], axes[:, 0, 0])
    return np.degrees(np.column_stack([np.arcsin(axes[:, 0, 2]), np.arcsin(-axes[:, 1, 2]), tilt]))


def facing_front(mesh: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """These mesh points as seen from straight ahead, in millimetres from between the eyes. NaN stays NaN."""
    right, left = mesh[:, _RIGHT[:2]], mesh[:, _LEFT[:2]]
    centre = (right + left).mean(axis=1, keepdims=True) / 2
    scale = EYE_SPAN / np.linalg.norm(left[:, 0] - right[:, 0], axis=1)
    return (mesh[:, indices] - centre) @ (head_axes(mesh)[:, :2] * scale[:, None, None]).mT


def named_points(mesh: np.ndarray) -> np.ndarray:
    """Frames by `POINTS` by x and y."""
    return facing_front(mesh, MESH_POINTS.ravel()).reshape(len(mesh), -1, 2, 2).mean(axis=2)


def distances(points: np.ndarray) -> np.ndarray:
    """One column for each of `DISTANCES`, from `named_points` of one frame or many."""
    return np.linalg.norm(points[..., _ENDS[0], :] - points[..., _ENDS[1], :], axis=-1)


def filled(values: np.ndarray, clock: FrameClock, seconds: float) -> np.ndarray:
    """One value a frame, with dips briefer than `seconds` filled in. Slopes and steps are kept."""
    return -running_max(-running_max(values, clock, seconds), clock, seconds)


def running_max(values: np.ndarray, clock: FrameClock, seconds: float) -> np.ndarray:
    """Over a window of `seconds` about each frame, leaving out NaN."""
    reach = max(1, round(seconds * clock.rate / 2))
    return np.fmax.reduce(_windows(values, reach), axis=1)


def _windows(values: np.ndarray, reach: int) -> np.ndarray:
    """The frames around each one, along a new last axis. The first and last frames are repeated."""
    padded = values.take(np.arange(-reach, len(values) + reach), axis=0, mode="clip")
    return sliding_window_view(padded, 2 * reach + 1, axis=0)


def smoothed(values: np.ndarray, clock: FrameClock, seconds: float) -> np.ndarray:
    """A Gaussian mean along the frames. Frames with NaN stay so, and do not spread."""
    spread = seconds * clock.rate
    reach = int(4 * spread + 0.5)
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / spread) ** 2).astype(values.dtype)
    if (seen := ~np.isnan(values)).all():
        return _windows(values, reach) @ (kernel / kernel.sum())
    total, weight = (
        _windows(part, reach) @ kernel for part in (np.where(seen, values, 0), seen.astype(values.dtype))
    )
    return np.divide(total, weight, out=np.full_like(values, np.nan), where=seen)
