"""Grey faces aligned on the eyes, and the black blocks that hide their mouths (sections 2.2.5 and 2.2.7)."""

from collections.abc import Iterator

import cv2
import numpy as np

from annotation.media.crops import VIEWS
from annotation.media.folder import ClipFolder

# Rows and columns: for the CNNs, and for texture histograms.
LARGE, SMALL = (128, 96), (96, 64)
# The large face runs from the brows to the chin, with this many pixels between the outer eye corners.
EYE_SPAN, EYE_ROW = 70, 35

BLOCK = 15
# Where a block's centre may fall, in eye spans: below the eyes, and right of the middle.
MOUTH_ROWS, MOUTH_COLUMNS = (0.74, 0.96), (-0.28, 0.28)


def read_faces(folder: ClipFolder) -> Iterator[np.ndarray]:
    """A large face for every frame of a clip in which some face was tracked."""
    from annotation.media.cropping import read_crops

    view = VIEWS["face"]
    width = round(view.width * EYE_SPAN)
    top, left = round((view.height / 2 - view.y) * EYE_SPAN) - EYE_ROW, (width - LARGE[1]) // 2
    for picture in read_crops(folder, "face", width):
        yield cv2.cvtColor(picture[top : top + LARGE[0], left : left + LARGE[1]], cv2.COLOR_RGB2GRAY)


def shrunk(faces: np.ndarray) -> np.ndarray:
    """Small faces from large ones. They are narrower, so the sides are cut rather than squeezed."""
    side = (LARGE[1] - SMALL[1] * LARGE[0] // SMALL[0]) // 2
    return np.array(
        [cv2.resize(face[:, side:-side], SMALL[::-1], interpolation=cv2.INTER_AREA) for face in faces]
    )


def occluded(faces: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Faces of either size, each with a black block at a random place on its mouth."""
    count, height, width = faces.shape
    rows = (EYE_ROW + EYE_SPAN * rng.uniform(*MOUTH_ROWS, count)) * height / LARGE[0]
    columns = width / 2 + EYE_SPAN * rng.uniform(*MOUTH_COLUMNS, count) * height / LARGE[0]
    faces = np.array(faces)
    for face, (top, left) in zip(faces, np.rint(np.c_[rows, columns] - BLOCK / 2).astype(int), strict=True):
        face[top : top + BLOCK, left : left + BLOCK] = 0
    return faces
