"""Why the default suggests an AU in a frame, or does not: its measures, and where they lie in the picture."""

import numpy as np

from models_app.ml.features import gaze
from models_app.ml.features.measures import MEASURES, MILLIMETRES, PLACES, middles
from models_app.ml.methods.priors import phonetics
from models_app.ml.methods.priors.evidence import Evidence
from models_app.ml.methods.priors.reading import FACE_LOST, Reading
from models_app.ml.methods.unlabelled import Measured, Reason, rounded

# A measure speaks for the AU when it gives this share of the evidence that is needed.
MIN_SHARE = 0.1
# A stroke of this share of the distance between the eyes marks where the skin is read.
MARK = 0.14


def reasons(reading: Reading, mesh: np.ndarray | None, au: str, frames: range) -> list[Reason]:
    probability = reading.probability(au)
    if au == FACE_LOST:
        return [Reason(frame, rounded(probability[frame]), None, [], {}, []) for frame in frames]
    row = reading.row_of(au)
    ruling_out = {rival: reading.ruling_out(rival) for rival in reading.rivals(au)}
    certainty = np.where(reading.seen, reading.certainty(row), np.nan)
    measured = [] if mesh is None else [_measured(reading, row, name, mesh) for name in row.measures]
    return [
        Reason(
            frame,
            rounded(probability[frame]),
            rounded(certainty[frame]),
            [each[frame] for each in measured if reading.seen[frame]],
            _gestures(au, row, reading.gestures[frame]),
            [rival for rival in ruling_out if ruling_out[rival][frame] >= 0.5],
        )
        for frame in frames
    ]


def _measured(reading: Reading, row: Evidence, name: str, mesh: np.ndarray) -> list[Measured]:
    """In every frame. Where one side is enough, the figures are those of the side with more evidence."""
    shares = np.full((len(mesh), 2), 0.5)
    if row.either_side:
        shares = np.eye(2)[reading.seen_evidence(row).argmax(axis=1)]
    now, rest, change, slack = (
        (sides * shares).sum(axis=1)
        for sides in (
            reading.values(name),
            reading.at_rest(name, row),
            reading.change(name, row),
            reading.slack(row).get(name, 1),
        )
    )
    holds = (slack >= 0) & (
        name not in row.weights or row.weights[name] * change >= MIN_SHARE * row.threshold
    )
    direction = "more" if name in row.at_least else "less"
    unit = MILLIMETRES if name in gaze.NAMES else MEASURES[name].unit
    lines = _lines(name, mesh[..., :2].astype(float)).round(1).tolist()
    # The pitch that brows are allowed for is no part of the face to look at.
    drawn = name != "head pitch" or len(row.weights) == 1
    return [
        Measured(
            name,
            [direction] if slack[frame] < 0 else [],
            bool(holds[frame]),
            round(float(now[frame]), 1),
            round(float(rest[frame]), 1),
            lines[frame] if drawn else [],
            unit,
        )
        for frame in range(len(mesh))
    ]


def _lines(name: str, points: np.ndarray) -> np.ndarray:
    """Frames by lines by the coordinates of both ends."""
    across = (points[:, 263] - points[:, 33])[:, None]
    measure = MEASURES.get(name)
    if measure and measure.across:
        return middles(points, measure.start).reshape(len(points), 1, 4)
    if measure and measure.start:
        start, end = middles(points, measure.start), middles(points, measure.end)
        # Lengths are heights, so the line runs straight down the face from the end that is further out.
        down = across[..., ::-1] * (-1, 1) / np.linalg.norm(across, axis=2, keepdims=True)
        step = ((end - start) * down).sum(axis=2, keepdims=True) * down
        from_end = np.nansum(np.ptp(end, axis=1)) > np.nansum(np.ptp(start, axis=1))
        return np.concatenate([end - step, end] if from_end else [start, start + step], axis=2)
    if place := PLACES.get("iris showing" if name in gaze.NAMES else name):
        return np.concatenate([middles(points, place) + way * MARK / 2 * across for way in (-1, 1)], axis=2)
    return points[:, [10, 152] if name == "head pitch" else [33, 263]].reshape(len(points), 1, 4)


def _gestures(au: str, row: Evidence, levels: np.ndarray) -> dict[str, float]:
    """The log odds that each gesture under way adds."""
    return {
        name: round(float(level) * row.heard * gesture.odds[au], 1)
        for (name, gesture), level in zip(phonetics.GESTURES.items(), levels, strict=True)
        if row.heard and level > 0 and au in gesture.odds
    }
