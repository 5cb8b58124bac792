"""Per-frame tables: a row for each frame, with a column for each AU or one column of whole scores."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import partial

import numpy as np

from annotation.domain import facs, packing
from annotation.domain.errors import UserError
from annotation.domain.labels import NOT_CODED, PRESENT, UNSCORABLE
from annotation.formats import cells, drafts, lanes
from annotation.formats.drafts import ParsedFile, Source, Whose
from annotation.formats.lanes import HIDDEN, OFF, ON, UNCODED
from annotation.formats.table import Table, column_name

_TIMES = {"time": "seconds", "timems": "milliseconds", "ms": "milliseconds"}
_VALUES = {PRESENT: ON, cells.ABSENT: OFF, NOT_CODED: UNCODED, UNSCORABLE: HIDDEN}
_DETAIL = re.compile(r"(?i)(.+)[ _](intensity|side|state)")
_LEVEL = 100  # added to the value of a number, until the whole table shows what a 1 means


def recognises(row: Sequence[str], source: Source) -> bool:
    names = set(map(column_name, row))
    return bool(names & {"frame", *_TIMES}) and ("au" in names or any(map(cells.code_in, row)))


def read(header: Sequence[str], rows: Iterator[list[str]], number: int, source: Source) -> ParsedFile:
    choices = source.choices
    timed = "frame" not in map(column_name, header)
    table = Table(header, rows, number + 1, keep=lambda cell: timed or column_name(cell) not in _TIMES)
    index = table.find("frame", *_TIMES)
    unit = (choices.unit or _TIMES[table.names[index or 0]]) if timed else "frames"
    first_frame = choices.counting_from(0)
    positions = table.values(
        index, cells.position(unit, first_frame), np.int32 if unit == "frames" else float
    )
    values = _from_columns(table) or _from_scores(table)
    unread = [cells.quoted(heading) for heading in table.header if _is_unread(heading, values)]
    return ParsedFile(
        "Per-frame table",
        lanes.drafts_of(table, positions, values, Whose.chosen(choices)),
        frozenset(values),
        unit,
        first_frame if unit == "frames" else None,
        protocol=drafts.stated_protocol(table),
        notes=[f"Columns that were not parsed: {', '.join(unread[:12])}."] if unread else [],
    )


def _is_unread(heading: str, aus: Collection[str]) -> bool:
    """Whether the column seems to be about an AU, and yet is left out."""
    beside = re.fullmatch(r"(?i)(.+)[ _](intensity|side|state|provenance)", heading)
    score = cells.code_in(beside[1] if beside else heading)
    return bool(re.match(r"(?i)AU[ _]?[0-9]", heading)) and not (score and score.au in aus)


def _from_columns(table: Table) -> dict[str, np.ndarray]:
    named: dict[str, facs.Score] = {}
    values = {}
    for index, heading in enumerate(table.header):
        if score := cells.code_in(heading):
            if named.setdefault(score.au, score) is not score:
                raise UserError(f"AU{score.au} has two columns. Keep one.")
            values[score.au] = table.values(index, partial(_value, score.au), np.int8)
        elif re.fullmatch(r"(?i)AU[ _]?[0-9]+", heading):
            raise UserError(f"The column {cells.quoted(heading)} is not named for a FACS code.")
    intensities = any((lane > _LEVEL + ON + 1).any() for lane in values.values())
    for au, lane in values.items():
        lane[lane > _LEVEL] -= _LEVEL if intensities else _LEVEL + 1
        if named[au].side:
            lane[(lane > OFF) & (lane < lanes.SIDE)] += lanes.value_of(side=named[au].side) - ON
    _add_details(table, values)
    return values


def _value(au: str, text: str) -> int:
    if state := cells.STATE_WORDS.get(text.lower().replace("_", " ")):
        return _VALUES[state]
    if text.upper() in facs.INTENSITIES:
        return lanes.value_of(text.upper())
    if cells.is_missing(text) or cells.is_time(text):
        value = lanes.level(text)
        return value + _LEVEL if value > OFF else value
    score = facs.parse_score(text)
    if score.au != au:
        raise UserError(f"{cells.quoted(text)} is not a score for AU{au}.")
    return lanes.value_of(score.intensity, score.side)


def _add_details(table: Table, values: dict[str, np.ndarray]) -> None:
    """Columns such as `AU12_intensity`, which exports write."""
    for index, heading in enumerate(table.header):
        match = _DETAIL.fullmatch(heading)
        score = match and cells.code_in(match[1])
        if not match or not score or score.au not in values:
            continue
        lane = values[score.au]
        on = lane > OFF
        side, intensity = np.divmod(lane[on] - ON, lanes.SIDE)
        if match[2].lower() == "state":
            lane[table.values(index, lambda text: cells.state(text) == UNSCORABLE, bool)] = HIDDEN
        elif match[2].lower() == "side":
            side = table.values(index, lambda text: packing.SIDE_NAMES.index(cells.side(text)), np.int8)[on]
        else:
            intensity = table.values(index, _intensity_number, np.int8)[on]
        lane[on] = ON + intensity + lanes.SIDE * side


def _intensity_number(text: str) -> int:
    return 0 if text == "0" else packing.INTENSITY_NAMES.index(cells.intensity(text))


def _from_scores(table: Table) -> dict[str, np.ndarray]:
    """One column such as `1C+2C+L12B`. A frame with an empty cell was not coded, and 0 is a neutral face."""
    index = table.find("au")
    if others := {"intensity", "value", "present", "state"} & set(table.names):
        raise UserError(f"Give each AU its own column, in place of the columns “au” and “{min(others)}”.")

    def scores(text: str) -> dict[str, int] | None:
        if cells.is_missing(text):
            return None
        return {score.au: lanes.value_of(score.intensity, score.side) for score in cells.scores(text)}

    def value(au: str, text: str) -> int:
        found = scores(text)
        return UNCODED if found is None else found.get(au, OFF)

    aus = {au for found in table.distinct(index, scores) for au in found or ()}
    return {au: table.values(index, partial(value, au), np.int8) for au in aus}
