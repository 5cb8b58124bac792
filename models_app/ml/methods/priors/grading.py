"""The intensity and the side of a suggested event."""

from dataclasses import replace

import numpy as np

from annotation.domain import facs
from annotation.domain.labels import Interval, Labels
from models_app.ml.methods.priors.reading import EYES_CLOSED, Reading

# The evidence at which B, C, D and E begin, in thresholds. The labels behind the thresholds were B or more.
GRADES = (1.0, 1.6, 2.4, 3.4)
# Lips count as parted from the first millimetre, so there the whole scale lies further above the threshold.
GRADES_OF_PARTING = (1.3, 2.0, 3.0, 4.0)
UNGRADED = ("45", "70", "71", "72", "73")
CAN_BE_ONE_SIDED = ("1", "2", "4", "5", "6", "7", "9", "10", "12", "15", "43")
# A side is plain when the other has less than this share of its evidence.
MAX_OTHER_SIDE = 0.4


def graded(labels: Labels, reading: Reading) -> Labels:
    """Each event that has no intensity gets that of its peak, and a side where one is plain."""
    aus = {interval.au for interval in labels.intervals} & reading.table.rows.keys() - set(UNGRADED)
    rows = {au: reading.table.rows[au] for au in aus}
    evidence = {au: reading.seen_evidence(row) / row.threshold for au, row in rows.items()}
    levels = {au: reading.joined(evidence[au], row) for au, row in rows.items()}
    certain = {au: reading.certainty(row) > 0 for au, row in rows.items()}

    def grade(event: Interval) -> Interval:
        frames = slice(event.onset, event.offset + 1)
        if event.au not in aus or not (seen := certain[event.au][frames]).any():
            return event
        sides = evidence[event.au][frames][seen]
        plain = event.au in CAN_BE_ONE_SIDED and reading.frontal[frames][seen].mean() > 0.5
        intensity = event.intensity or _intensity(event.au, levels[event.au][frames][seen].max())
        return event._replace(intensity=intensity, side=_side(*sides.mean(axis=0)) if plain else "")

    return replace(labels, intervals=tuple(map(grade, labels.intervals)))


def _intensity(au: str, peak: float) -> str:
    if au == EYES_CLOSED:
        return facs.INTENSITIES[-1]
    return facs.INTENSITIES[np.searchsorted(GRADES_OF_PARTING if au == "25" else GRADES, peak)]


def _side(right: float, left: float) -> str:
    stronger = max(right, left)
    if stronger < 1 or min(right, left) > MAX_OTHER_SIDE * stronger:
        return ""
    return "R" if right > left else "L"
