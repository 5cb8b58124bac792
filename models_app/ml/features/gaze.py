"""Where the eyes look, in the head. It takes a network, so it is measured only for studies that code it."""

import numpy as np

from annotation.media import stored
from annotation.media.frame_features import FrameFeature, read_rows
from models_app.ml.base import ClipData
from models_app.ml.features.geometry import EYE_SPAN

NAMES = ("gaze sideways", "gaze height")
# How far the right iris and the left lie from between the eye's corners when looking ahead.
AHEAD = np.array([[-0.6, 0.6], [1.8, 1.8]], np.float32)


def read_gaze(clip: ClipData) -> np.ndarray:
    """Frames by `NAMES` by the subject's right eye and left, in millimetres to their left and upwards."""
    if not stored.has_face(clip.folder):
        return np.full((clip.clock.frame_count, len(NAMES), 2), np.nan, np.float32)
    return read_rows(clip.folder, GAZE) - AHEAD


def _look(picture: np.ndarray, points: np.ndarray, pose: np.ndarray) -> np.ndarray:
    from models_app.ml.features.mesh_network import mesh_network

    offsets = EYE_SPAN * mesh_network().irises(picture, pose[3], points)
    return np.array([offsets.real, -offsets.imag])


GAZE = FrameFeature("gaze-1", (len(NAMES), 2), "<f4", _look, lambda looks, mesh, size: np.array(looks))
