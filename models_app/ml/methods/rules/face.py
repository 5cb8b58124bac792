"""A clip's face compared with the subject's neutral one: changes, dead bands and certainty factors."""

from dataclasses import dataclass

import numpy as np

from models_app.ml.base import ClipData
from models_app.ml.features.geometry import COLUMN
from models_app.ml.methods.degrees import falling
from models_app.ml.methods.rules.measures import read_measures
from models_app.ml.methods.rules.neutral import neutral_frame
from models_app.ml.methods.unlabelled import WHOLE_CLIP

# For each part of the face: its columns in `Measures.anchors`, and the least change of each distance that
# counts, in millimetres. Smaller ones are within what the tracker shows on a face at rest.
PARTS = (
    ([0, 1, 2, 3], {"BD": 2.5, "B1D1": 2.5, "AE": 3.0, "A1E1": 3.0, "DD1": 2.5}),
    ([0, 1, 2, 3], {"FG": 2.2, "F1G1": 2.2, "GX": 1.2, "G1Y": 1.2, "FX": 1.5, "F1Y": 1.5}),
    ([4, 5], {"HH1": 3.0, "CM": 5.5}),
    ([6], {"IB": 4.5, "JB1": 4.5, "CI": 1.5, "CJ": 1.5, "IJ": 4.0}),
    ([6], {"CK": 2.5, "KL": 2.5, "NO": 1.2, "KN": 1.0, "OL": 1.5}),
)
LEAST_CHANGE = {name: size for _, sizes in PARTS for name, size in sizes.items()}
_ANCHORS = {name: columns for columns, sizes in PARTS for name in sizes}

# Dead bands grow in proportion when the tracker flutters by more millimetres than this.
USUAL_FLUTTER = 0.15
# Depth is only estimated, so they also grow by this share for each degree turned from the neutral pose.
WIDENING_A_DEGREE = 0.04
# Certainty falls from 1 to 0 as an anchor strays this many millimetres, or the head turns this many degrees.
STRAYING = (4.0, 12.0)
TURNING = (30.0, 50.0)


@dataclass(frozen=True, eq=False)
class Face:
    distances: np.ndarray
    at_rest: np.ndarray
    # For each frame: by what factor the dead bands are widened, the angle from the neutral pose, and how far
    # each anchor lies from its neutral place.
    widening: np.ndarray
    turn: np.ndarray
    strayed: np.ndarray

    def length(self, names: tuple[str, ...]) -> np.ndarray:
        return self.distances[:, [COLUMN[name] for name in names]].sum(axis=1)

    def length_at_rest(self, names: tuple[str, ...]) -> float:
        return float(sum(self.at_rest[COLUMN[name]] for name in names))

    def dead_band(self, names: tuple[str, ...], least: float | None = None) -> np.ndarray:
        return self.widening * (least or sum(LEAST_CHANGE[name] for name in names))

    def certainty(self, names: tuple[str, ...]) -> np.ndarray:
        """The paper's certainty factor: points are trusted while the fixed points near them stay put."""
        anchors = sorted({column for name in names for column in _ANCHORS[name]})
        return falling(self.strayed[:, anchors].max(axis=1), *STRAYING) * falling(self.turn, *TURNING)


def read_face(clip: ClipData, frames: slice = WHOLE_CLIP) -> Face | None:
    """None when the clip is not tracked, or no face is seen in the subject's clips."""
    measures, neutral = read_measures(clip.folder), neutral_frame(clip)
    resting = neutral and read_measures(neutral.folder)
    if not (measures and neutral and resting):
        return None
    flutter = measures.flutter[~np.isnan(measures.flutter)]
    noise = max(1, np.median(flutter) / USUAL_FLUTTER) if len(flutter) else 1
    measures, rest = measures.at(frames), resting.at(neutral.frame)
    turn = np.degrees(np.arccos(np.clip(measures.heading @ rest.heading, -1, 1)))
    strayed = np.abs(measures.anchors - rest.anchors)
    widening = noise * (1 + WIDENING_A_DEGREE * turn)
    return Face(measures.distances, _lips_closed(rest.distances), widening, turn, strayed)


def _lips_closed(distances: np.ndarray) -> np.ndarray:
    """Parted lips are AU25 even in someone who is never seen to close them."""
    closed = distances.copy()
    closed[[COLUMN["KL"], COLUMN["NO"]]] -= distances[COLUMN["NO"]]
    return closed
