"""What the per-frame formats share: a value for each frame of an AU, turned into intervals."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from annotation.domain import packing
from annotation.domain.clock import FrameClock
from annotation.domain.errors import UserError
from annotation.domain.labels import DRAWN, NOT_CODED, PRESENT, SUGGESTED, UNSCORABLE, Interval, Labels
from annotation.formats import cells, drafts
from annotation.formats.drafts import Draft, Whose
from annotation.formats.table import Table, row_error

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


def drafts_of(
    table: Table, positions: np.ndarray, lanes: Mapping[str, np.ndarray], default: Whose
) -> list[Draft]:
    """`positions` has each row's frame as an integer, or its time as a float."""
    return [
        Draft(whose, partial(_labels, table, positions, lanes, at, whose.origin), int(table.numbers[at[0]]))
        for whose, at in drafts.codings_in(table, default)
    ]


def _labels(
    table: Table,
    positions: np.ndarray,
    lanes: Mapping[str, np.ndarray],
    at: np.ndarray,
    origin: str,
    clock: FrameClock,
) -> Labels:
    frames = _frames(positions[at], table.numbers[at], clock)
    provenance = SUGGESTED if origin == cells.SUGGESTION else DRAWN
    intervals: list[Interval] = []
    coded = set()
    for au, lane in lanes.items():
        values = np.full(clock.frame_count, UNCODED, np.int8)
        values[frames] = lane[at]
        if (values != UNCODED).any():
            coded.add(au)
            intervals += _intervals(au, values, provenance)
    return Labels(clock.frame_count, tuple(intervals), frozenset(coded))


def _frames(positions: np.ndarray, numbers: np.ndarray, clock: FrameClock) -> np.ndarray:
    frames = positions
    if positions.dtype.kind == "f":
        # The time of a frame's start may have been rounded down into the frame before.
        nudged = positions + np.diff(clock.edges).min() / 4
        frames = np.where(nudged < clock.edges[-1], clock.frame_at(nudged), clock.frame_count)
    if len(outside := np.flatnonzero((frames < 0) | (frames >= clock.frame_count))):
        problem = (
            f"it lies outside the clip, which has {clock.frame_count} frames and lasts "
            f"{clock.duration:.3f} s. Do the frames count from 0 or from 1 (--first-frame)?"
        )
        raise row_error(numbers[outside[0]], problem)
    order = np.argsort(frames, kind="stable")
    if len(twice := np.flatnonzero(np.diff(frames[order]) == 0)):
        first, second = numbers[order[twice[0] : twice[0] + 2]]
        raise row_error(second, f"it is the same frame as row {first}. Keep the rows of one face.")
    return frames


def _intervals(au: str, values: np.ndarray, provenance: str) -> list[Interval]:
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


def frame_numbers(table: Table, index: int | None, first_frame: int) -> np.ndarray:
    if index is None:
        raise UserError("The header has no column “frame”.")
    return table.values(index, cells.position("frames", first_frame), np.int32)
