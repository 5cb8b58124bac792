"""The interval table: a row for each stretch of one AU."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from annotation.domain import facs, packing
from annotation.domain.clock import FrameClock
from annotation.domain.errors import UserError
from annotation.domain.labels import (
    DRAWN,
    NOT_CODED,
    PRESENT,
    PROVENANCES,
    STATES,
    SUGGESTED,
    Interval,
    Labels,
    join_spans,
)
from annotation.formats import cells, drafts
from annotation.formats.coded import Exported, Framed
from annotation.formats.csvfile import disarmed, save_harmless
from annotation.formats.drafts import Draft, ParsedFile, Source, Whose
from annotation.formats.table import Table, column_name, row_error

HEADER = (
    *("subject", "clip", "coder", "au", "onset", "offset"),
    *("intensity", "side", "apex", "state", "origin", "provenance", "protocol"),
)
_AU, _ONSET, _OFFSET, _STATE = map(HEADER.index, ("au", "onset", "offset", "state"))
_UNIT_WORDS = {"": "", "frame": "frames", "frames": "frames"}
_UNIT_WORDS |= dict.fromkeys(("time", "s", "sec", "seconds", "times", "timesec"), "seconds")
_UNIT_WORDS |= dict.fromkeys(("ms", "msec", "timems", "milliseconds"), "milliseconds")
_STARTS = {word + end: unit for word in ("onset", "start", "begin") for end, unit in _UNIT_WORDS.items()}
_ENDS = {word + end: unit for word in ("offset", "end", "stop") for end, unit in _UNIT_WORDS.items()}
_APEXES = {"apex" + end: unit for end, unit in _UNIT_WORDS.items()}


def recognises(row: Sequence[str], source: Source) -> bool:
    names = set(map(column_name, row))
    wanted = ({"au"}, _STARTS.keys(), _ENDS.keys(), {"subject", "clip", "coder"})
    found = [bool(names & options) for options in wanted]
    return sum(found) >= 3


def read(header: Sequence[str], rows: Iterator[list[str]], number: int, source: Source) -> ParsedFile:
    table = Table(header, rows, number + 1, keep=bool)
    au, onset, offset = table.find("au"), table.find(*_STARTS), table.find(*_ENDS)
    if au is None or onset is None or offset is None:
        missing = "au" if au is None else "onset" if onset is None else "offset"
        raise row_error(number, f"the header has no column “{missing}”.")
    choices = source.choices
    unit = choices.unit or _unit(table, onset, offset)
    position = cells.position(unit, choices.counting_from(0))

    def optional(text: str) -> float | None:
        return None if cells.is_missing(text) else position(text)

    columns = [
        table.numbers,
        table.values(au, cells.scores),
        *(table.values(index, optional) for index in (onset, offset, table.find(*_APEXES))),
        table.values(table.find("state"), lambda text: cells.state(text) or PRESENT),
        table.values(table.find("intensity"), cells.intensity),
        table.values(table.find("side"), cells.side),
        table.values(table.find("provenance"), cells.provenance),
    ]
    aus = frozenset(score.au for scores in table.distinct(au, cells.scores) for score in scores)
    codings = [
        Draft(whose, partial(_labels, columns, at, aus, unit, whose.origin), int(table.numbers[at[0]]))
        for whose, at in drafts.codings_in(table, Whose.chosen(choices))
    ]
    first_frame = choices.counting_from(0) if unit == "frames" else None
    return ParsedFile(
        "Interval table", codings, aus, unit, first_frame, protocol=drafts.stated_protocol(table)
    )


def _unit(table: Table, onset: int, offset: int) -> str:
    """`onset` and `offset` are frames. `start` and `end` are seconds if their values show it."""
    stated = {_STARTS[table.names[onset]], _ENDS[table.names[offset]]} - {""}
    if len(stated) == 1:
        return stated.pop()
    if not stated and table.names[onset] == "onset":
        return "frames"
    texts = [text for index in (onset, offset) for text in table.distinct(index, str)]
    if not stated and any(re.search(r":|[.,][0-9]*[1-9]", text) for text in texts):
        return "seconds"
    raise UserError(
        f"“{table.header[onset]}” and “{table.header[offset]}” could be frames or times. "
        "Choose their unit (--unit)."
    )


def _labels(
    columns: list[np.ndarray], at: np.ndarray, aus: frozenset[str], unit: str, origin: str, clock: FrameClock
) -> Labels:
    intervals: list[Interval] = []
    numbers: list[int] = []
    usual = SUGGESTED if origin == cells.SUGGESTION else DRAWN
    for row in zip(*(column[at].tolist() for column in columns), strict=True):
        number, scores, onset, offset, apex, state, intensity, side, provenance = row
        try:
            if onset is None or offset is None:
                onset, offset = _whole_clip(onset, offset, state, clock)
            elif unit != "frames":
                onset, offset = drafts.frames_between(clock, onset, offset)
                apex = None if apex is None else _apex_frame(clock, apex, onset, offset)
            for score in scores:
                details = _agreed(score.intensity, intensity), _agreed(score.side, side)
                intervals.append(
                    Interval(score.au, onset, offset, state, *details, apex, provenance or usual)
                )
                numbers.append(number)
        except UserError as error:
            raise row_error(number, error) from error
    return drafts.checked_labels(clock.frame_count, intervals, aus, lambda n: f"row {numbers[n]}")


def _whole_clip(onset: float | None, offset: float | None, state: str, clock: FrameClock) -> tuple[int, int]:
    if onset is not None or offset is not None or state not in (cells.ABSENT, NOT_CODED):
        raise UserError(f"the {'onset' if onset is None else 'offset'} is missing.")
    return 0, clock.frame_count - 1


def _apex_frame(clock: FrameClock, seconds: float, onset: int, offset: int) -> int:
    frame = int(clock.frame_at(seconds))
    # A time at the very edge of the event can fall in the frame next to it.
    return min(max(frame, onset), offset) if onset - 1 <= frame <= offset + 1 else frame


def _agreed(in_score: str, in_column: str) -> str:
    if in_score and in_column and in_score != in_column:
        raise UserError(f"the AU says {in_score} and another column says {in_column}.")
    return in_score or in_column


def write_intervals(path: Path, codings: Iterable[Exported], aus: Sequence[str], protocol: str) -> None:
    """Write a clip's primary coding before its others."""
    save_harmless(path, HEADER, (row for coding in codings for row in interval_rows(coding, aus, protocol)))


def write_with_speech(path: Path, clips: Iterable[Framed], aus: Sequence[str], protocol: str) -> None:
    rows = (row for clip in clips for row in _with_speech(clip, aus, protocol))
    save_harmless(path, (*HEADER, "during_speech"), rows)


def _with_speech(clip: Framed, aus: Sequence[str], protocol: str) -> Iterator[list[Any]]:
    """An event is during speech when the subject speaks in at least half of its frames."""
    speaking = clip.speaking()
    for _, lane in groupby(interval_rows(clip.coding, aus, protocol), lambda row: row[_AU]):
        rows = list(lane)
        events = iter(join_spans((row[_ONSET], row[_OFFSET]) for row in rows if row[_STATE] == PRESENT))
        last, answer = -1, None
        for row in rows:
            if row[_STATE] == PRESENT and row[_ONSET] > last:
                first, last = next(events)
                unknown, silent, spoken = np.bincount(speaking[first : last + 1] + 1, minlength=3).tolist()
                answer = None if unknown > silent + spoken else "yes" if spoken >= silent else "no"
            yield [*row, answer if row[_STATE] == PRESENT else None]


def interval_rows(coding: Exported, aus: Sequence[str], protocol: str) -> Iterator[list[Any]]:
    whose = [disarmed(name) for name in (coding.subject, coding.clip, coding.coder)]
    for au, lane in coding.lanes(facs.in_order(aus)).items():
        if not len(lane):
            whole = 0, coding.frame_count - 1
            yield [*whose, au, *whole, None, None, None, cells.ABSENT, coding.origin, None, protocol]
        for _, state, intensity, side, provenance, onset, offset, apex in lane.tolist():
            yield [
                *(*whose, au, onset, offset),
                packing.INTENSITY_NAMES[intensity],
                packing.SIDE_NAMES[side],
                None if apex < 0 else apex,
                STATES[state],
                coding.origin,
                PROVENANCES[provenance] if STATES[state] == PRESENT else None,
                protocol,
            ]
