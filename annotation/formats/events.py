"""Reading a table with a row for each event, or for each start and stop of one."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import partial

import numpy as np

from annotation.domain.clock import FrameClock
from annotation.domain.errors import UserError
from annotation.domain.labels import NOT_CODED, PRESENT, Interval, Labels, Span
from annotation.formats import cells, drafts, frames, lanes
from annotation.formats.account import SKIP
from annotation.formats.cells import Position, Timecode
from annotation.formats.checking import checked_labels
from annotation.formats.columns import Columns
from annotation.formats.drafts import Draft, ParsedFile, Whose
from annotation.formats.roles import LANE, Role
from annotation.formats.source import Source
from annotation.formats.table import Column, Table
from annotation.formats.whose_rows import Sorter, stated_protocol
from annotation.formats.written_labels import scores_in

_INTERACT_SET, _INTERACT_EVENT = 2, 3
_TIMECODE_RATES = ("the clip's", "24", "25", "30")
INCLUDED, NOT_INCLUDED = "included", "not included"


_Said = tuple[str, str, str, str]
"""An AU, its side and its intensity, and a state where its own cell says that it could not be scored."""


class NoCodes(UserError):
    """The table has events, but no AUs: it may be one of trials or of gaze."""


def read(columns: Columns) -> ParsedFile:
    table, source = columns.table, columns.source
    _require_columns(columns)
    _split_data_sets(columns)
    sorter = Sorter(columns, Whose.chosen(source.choices))
    scores, aus = _scores(columns)
    onsets, offsets, apexes = (_positions(columns, name) for name in ("onset", "offset", "apex"))
    details = _details(columns)
    if columns.every("duration") or columns.every("edge"):
        offsets = _ends(columns, sorter, scores, onsets, offsets, details)
    values = [table.numbers, scores, onsets, offsets, apexes, _states(columns), *details]
    values.append(columns.values("provenance", cells.provenance))
    protocol = stated_protocol(table, columns.find("protocol"))
    shifts = columns.values(
        "time_offset", lambda text: 0 if cells.is_missing(text) else cells.seconds(text), float
    )
    found = [
        Draft(
            whose,
            partial(_labels, table, values, rows, aus, whose.provenance),
            int(table.numbers[rows[0]]),
            hints,
            partial(_zero, shift) if (shift := _included(source, float(shifts[rows[0]]))) else None,
        )
        for whose, rows, hints in sorter.codings()
    ]
    units = {role.unit for role in columns.roles.values()} - {""}
    unit = columns.roles[columns.every("onset")[0]].unit
    has_timecodes = any(
        any(map(cells.is_timecode, table.texts(i))) for i, r in columns.roles.items() if r.unit
    )
    return ParsedFile(
        columns.preset.name or columns.kind,
        found,
        aus,
        unit,
        source.choices.counting_from(0) if unit == "frames" else None,
        protocol=protocol,
        needs_clock=units != {"frames"} or has_timecodes,
    )


def _zero(shift: float, *_: object) -> float:
    return -shift


def _included(source: Source, offset: float) -> float:
    return offset if offset and is_offset_included(source, offset) else 0


def is_offset_included(source: Source, offset: float) -> bool:
    """Tools add a video's offset to the times that they export, or not, as their user chose."""
    question = f"it states a time offset of {offset:g} s. Is that included in its times?"
    return source.decide("setting", "time offset", "", (INCLUDED, NOT_INCLUDED), question) == INCLUDED


def _require_columns(columns: Columns) -> None:
    if not (columns.every("au") or columns.every(LANE)):
        raise NoCodes(
            "the header has no column “au”. Say which column holds it (--column). "
            "If this is a log of trials, add it on the Trials page, or give it a column “trial”."
        )
    for name, roles in {"onset": ("onset",), "offset": ("offset", "duration", "edge")}.items():
        if not any(map(columns.every, roles)):
            raise UserError(f"the header has no column “{name}”. Say which column holds it (--column).")


def _split_data_sets(columns: Columns) -> None:
    """INTERACT heads the events of each video with a row of a higher level."""
    if (index := columns.find("level")) is None:
        return
    table = columns.table
    levels = table.values(index, cells.number, float)
    table.leave_out(levels != _INTERACT_EVENT)
    if (starts := levels == _INTERACT_SET).sum() > 1:
        memo = next((i for i, heading in enumerate(table.header) if heading.lower() == "memo"), None)
        names = [text or f"set {n}" for n, text in enumerate(table.values(memo, str)[starts], 1)]
        names = [name if names.count(name) == 1 else f"{name} {n}" for n, name in enumerate(names, 1)]
        columns.roles[len(table.header)] = Role("observation")
        table.columns[len(table.header)] = Column(names, np.maximum(np.cumsum(starts) - 1, 0))
        table.header.append("data set")


def _scores(columns: Columns) -> tuple[np.ndarray, frozenset[str]]:
    """Each row's scores, from all the columns that hold any, and the AUs that the table names."""
    table, source = columns.table, columns.source
    is_lenient = columns.preset.has_other_behaviour
    may_be_empty = is_lenient or len(columns.every("au")) > 1
    aus: set[str] = set()

    def parse(text: str) -> tuple[_Said, ...] | None:
        found = None if may_be_empty and cells.is_missing(text) else scores_in(source, text, is_lenient)
        aus.update(score.au for score in found or ())
        return None if found is None else tuple((*score, "") for score in found)

    parts = [table.values(index, parse) for index in columns.every("au")]
    if columns.every(LANE):
        by_name = frames.lanes_by_name(columns, blank=lanes.OFF)
        if len(by_name) > 1:
            raise UserError("it has several columns for one AU. Keep those of one face and coder (--column).")
        for au, lane in next(iter(by_name.values()), {}).items():
            aus.add(au)
            parts.append(np.fromiter((_of_value(au, value) for value in lane.tolist()), object))
    if not parts:
        raise NoCodes("none of its columns is read as AUs. Say which holds them (--column).")
    scores = parts[0]
    if len(parts) > 1:
        scores = np.fromiter((_joined(row) for row in zip(*parts, strict=True)), object)
    table.leave_out(table.used & np.fromiter((found is None for found in scores), bool))
    return scores, frozenset(aus)


def _of_value(au: str, value: int) -> tuple[_Said, ...]:
    found = lanes.intervals_of(au, np.array([value], np.int8), "") if value else []
    return tuple((au, i.side, i.intensity, "" if i.state == PRESENT else i.state) for i in found)


def _joined(parts: tuple[tuple | None, ...]) -> tuple | None:
    return None if all(part is None for part in parts) else tuple(s for part in parts for s in part or ())


def _positions(columns: Columns, name: str) -> np.ndarray:
    index = columns.find(name)
    unit = "frames" if index is None else columns.roles[index].unit
    parse = cells.position(unit, 0 if name == "duration" else columns.source.choices.counting_from(0))
    return columns.table.values(index, lambda text: None if cells.is_missing(text) else parse(text))


def _states(columns: Columns) -> np.ndarray:
    states = columns.values("state", lambda text: cells.state(text) or PRESENT)
    zero = columns.values("absent", lambda text: cells.state(text) == PRESENT, bool)
    if (zero := zero | columns.values("intensity", cells.is_zero, bool)).any():
        states = np.where(zero & (states == PRESENT), cells.ABSENT, states)
    if (index := columns.find("present")) is None:
        return states
    # In a column of ticks, an empty cell says no. Beside noes, it says nothing.
    has_noes = any(
        cells.fits(cells.state, [t]) and cells.state(t) == cells.ABSENT for t in columns.table.texts(index)
    )
    ticks = columns.values(
        "present", lambda text: cells.state(text) or (NOT_CODED if has_noes else cells.ABSENT)
    )
    return np.where(ticks == PRESENT, states, ticks)


def _details(columns: Columns) -> list[np.ndarray]:
    """Intensities and sides. A modifier can hold either, or both as in `B|left`."""
    found = []
    for name, parse in (("intensity", cells.grade), ("side", cells.side)):
        values = columns.values(name, parse)
        for index in columns.every("modifier"):
            modifiers = columns.table.values(index, partial(_modifier, columns.source, parse))
            values = np.where(values == "", modifiers, values)
        found.append(values)
    return found


def _modifier(source: Source, parse: Callable[[str], str], text: str) -> str:
    found = ""
    for word in (part.strip() for part in re.split("[|,;]", text)):
        # A and B are also sides, but far more often intensities.
        meaning = next((p for p in (cells.grade, cells.side) if cells.fits(p, [word])), None)
        if meaning is parse:
            found = parse(word)
        elif meaning is None and not cells.is_missing(word):
            source.decide("label", word, SKIP, ())
    return found


def _ends(
    columns: Columns,
    sorter: Sorter,
    scores: np.ndarray,
    onsets: np.ndarray,
    offsets: np.ndarray,
    details: list[np.ndarray],
) -> np.ndarray:
    """Each event's offset, from its stop row or its duration. The stop rows are then left out."""
    table = columns.table
    edges, durations = columns.values("edge", cells.edge), _positions(columns, "duration")
    ends = np.where(edges == cells.POINT, onsets, offsets)
    for _, rows, _ in list(sorter.codings()):
        running: dict[frozenset[str], list[int]] = defaultdict(list)
        for row in rows.tolist():
            started = running[frozenset(score[0] for score in scores[row])]
            if edges[row] == cells.START:
                started.append(row)
            elif edges[row] == cells.STOP and started:
                start = next((n for n in started if all(d[n] == d[row] for d in details)), started[0])
                started.remove(start)
                ends[start] = onsets[row]
                table.leave_out([row])
            elif edges[row] == cells.STOP:
                table.refuse([row], "it stops what was never started.")
    for row in np.flatnonzero(table.used).tolist():
        if ends[row] is None and durations[row] is not None and onsets[row] is not None:
            ends[row] = [durations[row]]
        elif ends[row] is None and edges[row] == cells.START:
            table.refuse([row], "it starts, and never stops.")
    return ends


def _labels(
    table: Table,
    values: list[np.ndarray],
    rows: np.ndarray,
    aus: frozenset[str],
    usual: str,
    clock: FrameClock,
) -> Labels:
    intervals: list[Interval] = []
    numbers: list[int] = []
    for row in zip(*(column[rows].tolist() for column in values), strict=True):
        number, scores, onset, offset, apex, state, intensity, side, provenance = row
        try:
            if not (type(onset) is type(offset) is int):
                onset, offset = _span(onset, offset, state, clock, table.source)
            if apex is not None and type(apex) is not int:
                apex = _apex_frame(clock, placed(apex, clock, table.source), onset, offset)
            for au, at, grade, own in scores:
                details = _agreed(grade, intensity), _agreed(at, side)
                intervals.append(
                    Interval(au, onset, offset, own or state, *details, apex, provenance or usual)
                )
                numbers.append(number)
        except UserError as error:
            table.report(number, error)
            while numbers and numbers[-1] == number:
                del intervals[-1], numbers[-1]
    return checked_labels(
        clock.frame_count, intervals, aus, lambda n: (numbers[n], f"row {numbers[n]}"), table.source
    )


def _span(
    onset: Position | None,
    end: Position | list[Position] | None,
    state: str,
    clock: FrameClock,
    source: Source,
) -> Span:
    """`end` is an offset, or a duration in a list."""
    if onset is None and end is None and state in (cells.ABSENT, NOT_CODED):
        return 0, clock.frame_count - 1
    if onset is None or end is None:
        raise UserError(f"the {'onset' if onset is None else 'offset'} is missing.")
    start = placed(onset, clock, source)
    if isinstance(end, list):
        length = placed(end[0], clock, source)
        if isinstance(length, int):
            first = start if isinstance(start, int) else drafts.frames_between(clock, start, start)[0]
            return first, first + length - 1
        end = _time(clock, start, 0) + length
    stop = placed(end, clock, source)
    if isinstance(start, int) and isinstance(stop, int):
        return start, stop
    return drafts.frames_between(clock, _time(clock, start, 0), _time(clock, stop, 1))


def _time(clock: FrameClock, position: float, edge: int) -> float:
    if isinstance(position, int) and not 0 <= position < clock.frame_count:
        raise UserError(
            f"frame {position} lies outside the clip, whose frames are 0-{clock.frame_count - 1}."
        )
    return float(clock.edges[position + edge]) if isinstance(position, int) else position


def placed(position: Position, clock: FrameClock, source: Source) -> float:
    """A timecode counts whole frames a second: 30 at 29.97, less the numbers that drop-frame code skips."""
    if not isinstance(position, Timecode):
        return position
    own = round(clock.rate)
    question = f"its timecodes are for a clip of {own} frames a second. At what rate do they count?"
    reading = source.decide(
        "setting", "timecode rate", _TIMECODE_RATES[0] * (own <= 30), _TIMECODE_RATES, question
    )
    rate = int(reading) if reading.isdigit() else own
    if position.frames >= rate:
        raise UserError(f"its timecode counts to frame {position.frames}, and there are {rate} in a second.")
    if rate != own or abs(clock.rate / own - 1) > 0.002:
        return int(clock.frame_at(clock.edges[0] + position.seconds + (position.frames + 0.25) / rate)) + (
            clock.frame_count if position.seconds > clock.duration else 0
        )
    minutes = position.seconds // 60
    skipped = rate // 15 * (minutes - minutes // 10) if position.drops_frames else 0
    return position.seconds * rate + position.frames - skipped


def _apex_frame(clock: FrameClock, apex: float, onset: int, offset: int) -> int:
    if isinstance(apex, int):
        return apex
    frame = int(clock.frame_at(apex))
    # A time at the very edge of the event can fall in the frame next to it.
    if not onset - 1 <= frame <= offset + 1 or apex > clock.edges[-1] + drafts.SLACK_SECONDS:
        raise UserError(f"its apex, at {apex:g} s, lies outside the event.")
    return min(max(frame, onset), offset)


def _agreed(in_score: str, in_column: str) -> str:
    if in_score and in_column and in_score != in_column:
        raise UserError(f"the AU says {in_score} and another column says {in_column}.")
    return in_score or in_column
