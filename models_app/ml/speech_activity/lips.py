"""Two descriptions of the lips in each frame: the paper's, from their hue, and their tracked shape."""

import numpy as np

from annotation.media.crops import read_poses
from annotation.media.stored import read_points
from models_app.ml.base import ClipData
from models_app.ml.caching import cached
from models_app.ml.features.geometry import COLUMN, DISTANCES
from models_app.ml.methods.rules.face import read_face
from models_app.ml.speech_activity.detector import Lips

CROP_WIDTH = 64
_LOWER_FACE = [COLUMN[name] for name, ends in DISTANCES.items() if set(ends) & set("HIJKLMNO")]


def tracked_shape(clip: ClipData) -> Lips | None:
    """How the lower face's distances differ from the subject's neutral face. None without a tracked face."""
    face = read_face(clip)
    return Lips((face.distances - face.at_rest)[:, _LOWER_FACE], clip.clock) if face else None


def hue_shape(clip: ClipData) -> Lips | None:
    """The `polar_moments` of each frame in which the tracker finds the mouth."""
    from annotation.media.cropping import read_crops
    from models_app.ml.speech_activity.hue import polar_moments, redness

    folder, mesh = clip.folder, read_points(clip.folder)
    if mesh is None or read_poses(folder) is None:
        return None

    def compute() -> np.ndarray:
        moments = np.array([polar_moments(redness(crop)) for crop in read_crops(folder, "mouth", CROP_WIDTH)])
        return np.where(np.isnan(mesh[:, 0, :1]), np.nan, moments).astype(np.float32)

    return Lips(cached(folder, "hue-1", compute), clip.clock)


LIP_FEATURES = {"shape": tracked_shape, "hue": hue_shape}
DEFAULT_LIPS = "shape"
