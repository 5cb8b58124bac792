"""The named measures of a face, on each of its sides, in every frame."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from annotation.media import stored
from annotation.media.folder import ClipFolder
from annotation.media.frame_features import FrameFeature, read_rows
from models_app.ml.features.geometry import MIRROR, facing_front, head_angles

if TYPE_CHECKING:
    from models_app.ml.features.furrows import GreyFace

BROWS, EYES, MOUTH, HEAD, PICTURE = "brows", "eyes", "mouth", "head", "picture"
MILLIMETRES, DEGREES = "mm", "°"


class Measure(NamedTuple):
    """A length is how far the middle of the points `end` lies below that of `start`, seen from the front.

    The points are on the subject's right. One that goes `across` is doubled, to be a width of the whole face.
    """

    region: str
    unit: str = ""
    start: tuple[int, ...] = ()
    end: tuple[int, ...] = ()
    across: bool = False


def _length(region: str, start: tuple[int, ...], end: tuple[int, ...], across: bool = False) -> Measure:
    return Measure(region, MILLIMETRES, start, end, across)


# What is read from the picture, and the points on the subject's right around whose middle it is read.
PLACES = {
    "frown lines": (9,),
    "forehead lines": (151,),
    "lines above the brow": (105,),
    "nose wrinkles": (188, 196),
    "chin dimples": (199,),
    "iris showing": (159, 145),
    "inner brow hair": (55, 107, 65, 66),
    "outer brow hair": (53, 63),
    "dark between the lips": (13, 14),
    "teeth showing": (13, 14),
}
_EYE_CORNERS, _NOSE, _CORNER, _UPPER_LIP = (33, 133), (2,), (61,), (37, 39)
_LENGTHS = {
    "inner brow height": _length(BROWS, (55, 107), (133,)),
    "middle brow height": _length(BROWS, (105, 52), _EYE_CORNERS),
    "inner brow hair": _length(BROWS, PLACES["inner brow hair"], _EYE_CORNERS),
    "outer brow hair": _length(BROWS, PLACES["outer brow hair"], _EYE_CORNERS),
    "eye opening": _length(EYES, (159,), (145,)),
    "upper lid height": _length(EYES, (158, 159, 160), _EYE_CORNERS),
    "lower lid depth": _length(EYES, _EYE_CORNERS, (144, 145, 153)),
    "eye to cheek": _length(MOUTH, _EYE_CORNERS, (50, 101, 118)),
    "nose width": _length(MOUTH, (64, 129), _NOSE, across=True),
    "nose to upper lip": _length(MOUTH, _NOSE, _UPPER_LIP),
    "nose to lower lip": _length(MOUTH, _NOSE, (17,)),
    "nose to mouth corner": _length(MOUTH, _NOSE, _CORNER),
    "nose to chin": _length(MOUTH, _NOSE, (152, 175)),
    "upper lip arch": _length(MOUTH, (13,), _CORNER),
    "lower lip arch": _length(MOUTH, (14,), _CORNER),
    "mouth corner droop": _length(MOUTH, (0, 13, 14, 17), _CORNER),
    "mouth width": _length(MOUTH, _CORNER, (0, 17), across=True),
    "upper lip thickness": _length(MOUTH, (0,), (13,)),
    "lower lip thickness": _length(MOUTH, (14,), (17,)),
    "gap between the lips": _length(MOUTH, (13,), (14,)),
}
_ANGLES = ("head turn", "head pitch", "head tilt")
# The share of these points that lie beyond the picture's edge.
_OUTSIDE = {
    "brows out of the picture": (53, 105, 107),
    "eyes out of the picture": (33, 133, 159),
    "mouth out of the picture": (0, 17, 61),
}
MEASURES = {
    **_LENGTHS,
    **dict.fromkeys(_ANGLES, Measure(HEAD, DEGREES)),
    **dict.fromkeys(("frown lines", "forehead lines", "lines above the brow"), Measure(BROWS)),
    "nose wrinkles": Measure(BROWS),
    "iris showing": Measure(EYES),
    "chin dimples": Measure(MOUTH),
    **dict.fromkeys(("dark between the lips", "teeth showing"), Measure(MOUTH, MILLIMETRES)),
    **dict.fromkeys(_OUTSIDE, Measure(PICTURE)),
}
COLUMN = {name: column for column, name in enumerate(MEASURES)}


def read_measures(folder: ClipFolder) -> np.ndarray | None:
    """Frames by `MEASURES` by the subject's right and left; NaN without a face. None until it is tracked."""
    return np.asarray(read_rows(folder, NAMED_MEASURES)) if stored.is_tracked(folder) else None


def _look(picture: np.ndarray, points: np.ndarray, pose: None) -> "GreyFace":
    from models_app.ml.features.furrows import grey_face

    return grey_face(picture, points)


def _rows(faces: list["GreyFace"], mesh: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    from models_app.ml.features.furrows import read_furrows

    values = from_points(mesh, size)
    values[:, [COLUMN[name] for name in PLACES]] += read_furrows(faces, mesh)
    return values


NAMED_MEASURES = FrameFeature("named-measures-2", (len(MEASURES), 2), "<f4", _look, _rows, needs_pose=False)


def from_points(mesh: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """What the points alone give, to which the picture's part is added."""
    front = facing_front(mesh, np.arange(mesh.shape[1]))
    values = np.zeros((len(mesh), len(MEASURES), 2), np.float32)
    for name, length in _LENGTHS.items():
        step = middles(front, length.end) - middles(front, length.start)
        values[:, COLUMN[name]] = step[..., 0] * (2, -2) if length.across else step[..., 1]
    values[:, [COLUMN[name] for name in _ANGLES]] = head_angles(mesh)[..., None]
    outside = np.asarray(((mesh[..., :2] < 0) | (mesh[..., :2] > size)).any(axis=2))
    for name, points in _OUTSIDE.items():
        values[:, COLUMN[name]] = middles(outside, points)
    values[np.isnan(front[:, 0, 0])] = np.nan
    return values


def middles(points: np.ndarray, indices: Sequence[int]) -> np.ndarray:
    """Frames by the subject's right and left by coordinates."""
    return points[:, [list(indices), [MIRROR[index] for index in indices]]].mean(axis=2)
