"""How much the face is changing, so that a coder can pass over the stretches where it is still."""

import numpy as np

from models_app.ml.base import ClipData
from models_app.ml.features.geometry import filled, smoothed
from models_app.ml.features.measures import BROWS, COLUMN, EYES, MOUTH, read_measures
from models_app.ml.methods.priors.reading import BLINK_SECONDS
from models_app.ml.methods.priors.rest import TELLING
from models_app.ml.methods.priors.table import TABLE

SMOOTHING_SECONDS, REACH_SECONDS = 0.08, 0.25


def face_change(clip: ClipData) -> np.ndarray | None:
    """In each frame, the largest change of a measure around it, in standard deviations of relaxed faces.

    Blinks are left out, or no stretch would be still. A face that comes or goes counts as a large change.
    """
    measures = read_measures(clip.folder)
    if measures is None:
        return None
    middles, largest = clip.clock.middles, np.zeros(clip.clock.frame_count)
    before, after = (np.searchsorted(middles[:-1], middles + way * REACH_SECONDS) for way in (-1, 1))
    for name in (*TELLING[BROWS], *TELLING[EYES], *TELLING[MOUTH]):
        values = measures[:, COLUMN[name]].mean(axis=1) / TABLE.norms.spread[COLUMN[name]]
        values = filled(values, clip.clock, BLINK_SECONDS) if name in TELLING[EYES] else values
        values = smoothed(values, clip.clock, SMOOTHING_SECONDS)
        largest = np.fmax(largest, np.abs(values[after] - values[before]))
    lost = np.isnan(measures[:, 0, 0])
    return np.where(lost[before] != lost[after], np.inf, largest)
