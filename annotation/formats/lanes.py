"""A value for each frame of an AU, and the intervals that the values make."""

from collections.abc import Mapping

import numpy as np

from annotation.domain import packing
from annotation.domain.errors import UserError
from annotation.domain.labels import DRAWN, NOT_CODED, PRESENT, UNSCORABLE, Interval, Labels
from annotation.formats import cells

# A frame's value is one of these, or ON + its intensity (0-5) + SIDE * the index of its side.
OFF, ON, SIDE, UNCODED, HIDDEN = 0, 1, 8, -1, -2
_STATES = {UNCODED: NOT_CODED, HIDDEN: UNSCORABLE}


def value_of(intensity: str = "", side: str = "") -> int:
    return ON + packing.INTENSITY_NAMES.index(intensity) + SIDE * packing.SIDE_NAMES.index(side)


def level(text: str) -> int:
    """An intensity from 0 to 5, or 9 for not coded."""
    if cells.is_missing(text) or (value := cells.number(text)) == 9:
        return UNCODED
    if value not in range(6):
        raise UserError(f"{cells.quoted(text)} is not 0 to 5, or 9 for not coded.")
    return ON + int(value) if value else OFF


def as_presence(lanes: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Where no level is above 1, it means present, not the faintest intensity."""
    if any((lane > ON + 1).any() for lane in lanes.values()):
        return lanes
    return {au: np.minimum(lane, ON) for au, lane in lanes.items()}


def both_sides(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """On both sides at once, an AU has no side and the higher intensity."""
    stronger = np.maximum((left - ON) % SIDE, (right - ON) % SIDE) + ON
    either = np.where(np.maximum(left, right) > OFF, np.maximum(left, right), np.minimum(left, right))
    return np.where((left > OFF) & (right > OFF), stronger, either).astype(np.int8)


def graded(presence: Labels, grades: Labels) -> Labels:
    """`presence` with the intensities of `grades`, which also fill the frames that it leaves not coded."""
    lanes = {}
    for au in {*presence.aus, *grades.aus}:
        ours, theirs = _values(presence, au), _values(grades, au)
        lanes[au] = np.where((ours == UNCODED) | ((ours > OFF) & (theirs > OFF)), theirs, ours)
    return labels_of(presence.frame_count, lanes, DRAWN)


def _values(labels: Labels, au: str) -> np.ndarray:
    return labels.frames(au) + labels.intensities(au)


def labels_of(frame_count: int, lanes: Mapping[str, np.ndarray], provenance: str) -> Labels:
    coded = [au for au, values in lanes.items() if (values != UNCODED).any()]
    intervals = (interval for au in coded for interval in intervals_of(au, lanes[au], provenance))
    return Labels(frame_count, tuple(intervals), frozenset(coded))


def intervals_of(au: str, values: np.ndarray, provenance: str) -> list[Interval]:
    onsets = np.flatnonzero(np.diff(values, prepend=values[0] - 1))
    offsets = np.append(onsets[1:], len(values)) - 1
    intervals = []
    for onset, offset, value in zip(onsets.tolist(), offsets.tolist(), values[onsets].tolist(), strict=True):
        if value < OFF:
            intervals.append(Interval(au, onset, offset, _STATES[value]))
        elif value > OFF:
            side, intensity = divmod(value - ON, SIDE)
            details = packing.INTENSITY_NAMES[intensity], packing.SIDE_NAMES[side]
            intervals.append(Interval(au, onset, offset, PRESENT, *details, provenance=provenance))
    return intervals
