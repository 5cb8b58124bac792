"""Why a rule holds in a frame, or does not: its tests in words, and their distances in the picture."""

import numpy as np

from models_app.ml.features.geometry import DISTANCES, POINTS
from models_app.ml.methods.rules.face import Face
from models_app.ml.methods.rules.language import Rule, Test
from models_app.ml.methods.rules.reading import Reading
from models_app.ml.methods.unlabelled import Measured, Reason, rounded

_NAMES = {
    "right inner brow height": "BD", "left inner brow height": "B1D1",
    "right outer brow height": "AE", "left outer brow height": "A1E1", "gap between the brows": "DD1",
    "right eye opening": "FG", "left eye opening": "F1G1",
    "right lower lid to eye centre": "GX", "left lower lid to eye centre": "G1Y",
    "right upper lid to eye centre": "FX", "left upper lid to eye centre": "F1Y",
    "nose width": "HH1", "nose to upper lip": "CK", "nose to chin": "CM",
    "right mouth corner to eye": "IB", "left mouth corner to eye": "JB1",
    "right mouth corner to nose": "CI", "left mouth corner to nose": "CJ",
    "mouth width": "IJ", "mouth height": "KL",
}  # fmt: skip
NAMES = {tuple(distances.split("+")): name for name, distances in _NAMES.items()}


def reasons(reading: Reading, mesh: np.ndarray | None, au: str, frames: range) -> list[Reason]:
    rule, face = reading.rules[au], reading.face
    # A rule that only follows from others is explained by the first of them.
    shown = rule if rule.when else reading.rules[rule.implied_by.split()[0]]
    measured = _measured(shown, face, mesh, frames) if face and mesh is not None else {}
    certainty = face.certainty(shown.distances) if face else np.full(reading.clock.frame_count, np.nan)
    return [
        Reason(
            frame,
            rounded(reading.probability(au)[frame]),
            rounded(certainty[frame]),
            measured.get(frame, []),
            {},
            [other for other in rule.unless.split() if reading.probability(other)[frame] >= 0.5],
        )
        for frame in frames
    ]


def _measured(rule: Rule, face: Face, mesh: np.ndarray, frames: range) -> dict[int, list[Measured]]:
    """In each frame that shows a face, the tests of the alternative that comes nearest to holding."""
    nearest = np.argmax(rule.ways(face), axis=0)
    holds = {test: test.log_odds(face) >= 0 for way in rule.alternatives for test in way}
    bands = {test: face.dead_band(test.distances, test.amount) for test in holds}
    lengths = {test.distances: face.length(test.distances) for test in holds}

    def of(way: list[Test], frame: int) -> list[Measured]:
        grouped = {test.distances: [t for t in way if t.distances == test.distances] for test in way}
        return [
            Measured(
                NAMES[names],
                [test.in_words(bands[test][frame]) for test in tests],
                all(holds[test][frame] for test in tests),
                round(float(lengths[names][frame]), 1),
                round(face.length_at_rest(names), 1),
                [_line(name, mesh[frame]) for name in names],
            )
            for names, tests in grouped.items()
        ]

    return {f: of(rule.alternatives[nearest[f]], f) for f in frames if not np.isnan(face.turn[f])}


def _line(distance: str, points: np.ndarray) -> list[float]:
    ends = points[[POINTS[end] for end in DISTANCES[distance]], :2].mean(axis=1)
    return ends.ravel().astype(float).round(1).tolist()
