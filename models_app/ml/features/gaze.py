"""Where the eyes look, in the head. It takes a network, so it is measured only for studies that code it."""

import numpy as np

from annotation.media import stored
from annotation.media.crops import read_poses
from models_app.ml.base import ClipData
from models_app.ml.caching import cached
from models_app.ml.features.geometry import EYE_SPAN

NAMES = ("gaze sideways", "gaze height")
# How far the right iris and the left lie from between the eye's corners when looking ahead.
AHEAD = np.array([[-0.6, 0.6], [1.8, 1.8]], np.float32)


def read_gaze(clip: ClipData) -> np.ndarray:
    """Frames by `NAMES` by the subject's right eye and left, in millimetres to their left and upwards."""
    if not stored.has_face(clip.folder):
        return np.full((clip.clock.frame_count, len(NAMES), 2), np.nan, np.float32)
    return cached(clip.folder, "gaze-1", lambda: _measure(clip)) - AHEAD


def _measure(clip: ClipData) -> np.ndarray:
    from annotation.media.frames import read_frames
    from models_app.ml.features.mesh_network import mesh_network

    mesh, poses = stored.read_points(clip.folder), read_poses(clip.folder)
    assert mesh is not None and poses is not None
    offsets = np.full((len(mesh), 2), complex(np.nan, np.nan), np.complex64)
    for frame, picture in enumerate(read_frames(clip.folder)):
        if not np.isnan(mesh[frame, 0, 0]):
            offsets[frame] = EYE_SPAN * mesh_network().irises(picture, poses[frame, 3], mesh[frame])
    return np.stack([offsets.real, -offsets.imag], axis=1)
