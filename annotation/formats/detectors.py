"""Reading a detector's table, whose rows are placed by their timestamps and become suggestions."""

from functools import partial

import numpy as np

from annotation.domain import facs
from annotation.domain.clock import FrameClock
from annotation.domain.errors import UserError
from annotation.domain.labels import Labels
from annotation.formats import cells, frames, lanes
from annotation.formats.columns import Columns
from annotation.formats.drafts import SLACK_SECONDS, Draft, ParsedFile, Whose
from annotation.formats.frames import Lanes
from annotation.formats.lanes import OFF, ON, UNCODED
from annotation.formats.whose_rows import Sorter

BY_FRAME, BY_TIME = "frame numbers", "timestamps"
_FACES = ("clearest", "leftmost", "rightmost")
_LOST = ("fit_failed", "find_failed", "missing", "unknown", "not analyzed")
# Some builds of OpenFace stamp frames a millisecond apart, whatever the video's rate.
_MIN_STEP_SECONDS = 0.002


def read(columns: Columns) -> ParsedFile:
    table, source, preset = columns.table, columns.source, columns.preset
    threshold = preset.threshold
    if threshold is not None and source.choices.threshold is not None:
        threshold = source.choices.threshold
    sorter = Sorter(columns, Whose.chosen(source.choices, preset.name.split()[0], cells.SUGGESTION))
    values = _lanes(columns, threshold)
    frame, time = columns.find("frame"), columns.find("time")
    if not values or (frame is None and time is None):
        lacking = "frame or time" if values else "AU"
        raise UserError(f"it is a table of {preset.name}, but has no {lacking} column.")
    # iMotions mixes in the rows of other sensors.
    is_blank = [
        table.values(i, lambda text: not text, bool) for i, role in columns.roles.items() if role.score
    ]
    table.leave_out(np.logical_and.reduce(is_blank))
    first_frame = source.choices.counting_from(preset.first_frame)
    numbers = None if frame is None else frames.frame_numbers(table, frame, first_frame)
    times = (
        None if time is None else table.values(time, partial(cells.time_in, columns.roles[time].unit), float)
    )
    found = []
    for whose, rows, hints in sorter.codings():
        rows = rows if numbers is None else _one_face(columns, numbers, rows)
        if len(rows):
            make = partial(_labels, columns, numbers, times, rows, values, whose.provenance)
            found.append(Draft(whose, make, int(table.numbers[rows[0]]), hints))
    unit = "frames" if time is None or frame is not None else columns.roles[time].unit
    return ParsedFile(
        preset.name,
        found,
        frozenset(values),
        unit,
        first_frame if unit == "frames" else None,
        threshold,
        needs_clock=times is not None,
    )


def _number(text: str) -> float:
    return np.nan if cells.is_missing(text) or text.lower() in _LOST else cells.number(text)


def _lanes(columns: Columns, threshold: float | None) -> Lanes:
    table = columns.table

    def presence(text: str) -> int:
        if text.upper() in facs.INTENSITIES:
            return lanes.value_of(text.upper())
        if cells.STATE_WORDS.get(text.lower()) == cells.ABSENT:
            return OFF
        if np.isnan(value := _number(text)):
            return UNCODED
        return (
            ON
            if (value > 0 if threshold is None else columns.preset.probability(value) >= threshold)
            else OFF
        )

    named = {(role.score.au, role.detail): index for index, role in columns.roles.items() if role.score}
    tracked = columns.values("tracked", lambda text: not text or _number(text) > 0, bool)
    values = {}
    for au in dict.fromkeys(au for au, _ in named):
        strength = table.values(named.get((au, "intensity")), _number, float)
        # Without the detector's own decision, an AU is present from the lowest intensity up.
        lane = np.where(np.isnan(strength), UNCODED, strength >= 1)
        if (au, "") in named:
            lane = table.values(named[au, ""], presence, np.int8)
        lane = np.where(lane == ON, ON + np.clip(np.round(np.nan_to_num(strength)), 0, 5), lane)
        values[au] = np.where(tracked, lane, UNCODED).astype(np.int8)
    return values


def _one_face(columns: Columns, numbers: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """py-feat writes a row for each face in a frame, and does not say who is who."""
    _, frame_of_row, faces = np.unique(numbers[rows], return_inverse=True, return_counts=True)
    if not columns.every("face_x") or (faces == 1).all():
        return rows
    options = _FACES if columns.every("face_score") else _FACES[1:]
    question = f"it has several faces in {(faces > 1).sum():,} of its frames. Which is the subject's?"
    choice = columns.source.decide("setting", "face", "", options, question)
    if not choice:
        return rows[:0]
    merit = np.nan_to_num(
        columns.values("face_score" if choice == _FACES[0] else "face_x", _number, float)[rows]
    )
    merit = -merit if choice == "leftmost" else merit
    order = np.lexsort((-merit, frame_of_row))
    starts = np.cumsum(faces) - faces
    best = order[starts]
    if choice != _FACES[0]:
        # A face that is alone in its frame may be the other person's.
        crowded = starts[faces > 1]
        border = (np.median(merit[order[crowded]]) + np.median(merit[order[crowded + 1]])) / 2
        best = best[merit[best] >= border]
    return rows[best]


def _labels(
    columns: Columns,
    numbers: np.ndarray | None,
    times: np.ndarray | None,
    rows: np.ndarray,
    values: Lanes,
    provenance: str,
    clock: FrameClock,
) -> Labels:
    if numbers is not None and times is not None:
        guess = BY_FRAME if _counts_our_frames(numbers[rows], times[rows], clock) else BY_TIME
        if columns.source.decide("setting", "placed by", guess, (BY_FRAME, BY_TIME)) == BY_FRAME:
            times = None
    if times is not None:
        return frames.labels_of(_by_time(columns, times, rows, clock), values, provenance)
    assert numbers is not None
    return frames.labels_of(frames.row_of_each_frame(columns.table, numbers, rows, clock), values, provenance)


def _counts_our_frames(numbers: np.ndarray, times: np.ndarray, clock: FrameClock) -> bool:
    """Frame numbers are exact if the detector saw this very video, even where its timestamps are nominal."""
    steps = np.ptp(numbers)
    if steps and np.ptp(times) / steps < _MIN_STEP_SECONDS:
        return True
    if numbers.min() == 0 and numbers.max() == clock.frame_count - 1:
        return True
    shown = clock.starts[np.clip(numbers, 0, clock.frame_count - 1)] - clock.edges[0]
    error = min(np.abs(times - expected).max() for expected in (shown, numbers / clock.rate))
    return bool(error < 1.1 / clock.rate)


def _by_time(columns: Columns, times: np.ndarray, rows: np.ndarray, clock: FrameClock) -> np.ndarray:
    """Each frame gets the row that was current at its middle. A gap in the table stays not coded."""
    outside = (times[rows] < -SLACK_SECONDS) | (times[rows] > clock.duration + SLACK_SECONDS)
    columns.table.refuse(
        rows[outside], f"its time lies outside the clip, which lasts {clock.duration:.3f} s."
    )
    rows = rows[~outside]
    rows = rows[np.argsort(times[rows], kind="stable")]
    is_repeat = np.diff(times[rows], prepend=-np.inf) == 0
    columns.table.refuse(rows[is_repeat], "it has the time of an earlier row. Keep the rows of one face.")
    rows = rows[~is_repeat]
    if not len(rows):
        return np.full(clock.frame_count, -1)
    starts = times[rows] + clock.edges[0]
    gaps = np.diff(starts, append=np.inf)
    step = np.median(gaps[:-1]) if len(rows) > 1 else 1 / clock.rate
    ends = starts + np.where(gaps < 1.6 * step, gaps, step)
    middles = clock.middles + 1e-6  # so that a middle at a row's very time does not fall by rounding
    current = np.searchsorted(starts, middles, "right") - 1
    return np.where((current >= 0) & (middles < ends[current]), rows[current], -1)
