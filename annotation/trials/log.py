"""Reading a trial log: a row for each trial, with its times and any other columns as attributes."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from annotation.domain.errors import UserError
from annotation.formats import cells
from annotation.formats.account import SKIP
from annotation.formats.cells import Position
from annotation.formats.drafts import ParsedFile
from annotation.formats.roles import LANE, WEAK, role_in
from annotation.formats.source import Source
from annotation.formats.table import Table, plain, row_error
from annotation.trials.planning import check_count

ATTRIBUTE, WINDOW = "attribute", "window"
# What people call each column, the surest first.
_NAMES = {
    "recording": "recording recordingname recordingid video videoname videofile file filename clip",
    "trial": "trial trialname trialid trialnumber trialno trialnr trialnum trialindex epoch",
}
_TIMES = {
    "start": "start trialstart begin onset trialonset stimulusonset stimonset marker trigger time timestamp",
    "end": "end trialend stop trialoffset stimulusoffset stimoffset",
    "duration": "duration trialduration dur length",
    "before": "before pre",
    "after": "after post",
    "clock_offset": "clockoffset timeoffset syncoffset videooffset recordingoffset offset",
    "recording_start": "recordingstart videostart",
}
_UNITS = {
    "": ("", "time", "timecode", "tc"),
    "seconds": ("s", "sec", "secs", "seconds", "times", "timesec", "timeseconds"),
    "milliseconds": ("ms", "msec", "milliseconds", "timems"),
    "frames": ("frame", "frames"),
}
_ENDINGS = {"seconds": "_s", "milliseconds": "_ms", "frames": "_frame"}
MENU = (
    "subject",
    *_NAMES,
    *(name + ending for name in _TIMES for ending in _ENDINGS.values()),
    ATTRIBUTE,
    SKIP,
)
_OF_LABELS = (LANE, "au", "coder", "frame")
_NUMBER = r"[+-]?[0-9]{1,6}(?:[.,][0-9]+)?"
_WINDOW = re.compile(rf"\s*({_NUMBER})\s*(?:to|:|;|\.\.)\s*({_NUMBER})\s*s?\s*")


class _Role(NamedTuple):
    rank: int
    name: str
    unit: str = ""


_KNOWN = {word: _Role(n, name) for name, words in _NAMES.items() for n, word in enumerate(words.split())} | {
    word + ending: _Role(rank, name, unit)
    for name, words in _TIMES.items()
    for rank, word in enumerate(words.split())
    for unit, endings in _UNITS.items()
    for ending in endings
}


class Row(NamedTuple):
    """A time is None where its cell is empty."""

    number: int
    subject: str
    recording: str
    trial: str
    times: dict[str, Position | None]
    attributes: dict[str, str]


@dataclass
class Log:
    """`window` is where a trial begins and ends in seconds from its marker, if no column says so."""

    rows: list[Row]
    source: Source
    window: tuple[float, float] | None = None
    offsets: dict[str, float] = field(default_factory=dict)
    """For each recording that its rows were found to be for, the seconds that the lead adds."""


def _role_of(heading: str, source: Source) -> _Role | None:
    if known := _KNOWN.get(plain(heading)):
        return known
    found = role_in(heading, source.codes)
    return _Role(found[1], "subject") if found and found[0].name == "subject" else None


def recognises(row: Sequence[str], source: Source) -> bool:
    """A table of labels may have a column `trial` too, and a log a column `code` or `event`."""
    names = {role.name for heading in row if (role := _role_of(heading, source))}
    ranks = [
        found[1] for cell in row if (found := role_in(cell, source.codes)) and found[0].name in _OF_LABELS
    ]
    has_recording = "recording" in map(plain, row)
    is_labels = any(rank < WEAK or not (has_recording and "trial" in names) for rank in ranks)
    has_times = "start" in names or any(plain(heading).endswith("started") for heading in row)
    return has_times and ("trial" in names or has_recording) and not is_labels


def read(header: Sequence[str], rows: Iterator[list[str]], number: int, source: Source) -> ParsedFile:
    source = source.with_headings(header)
    table = Table(header, rows, number + 1, source)
    check_count(len(table))
    found = ParsedFile("Trial log")
    columns, units, attributes = _columns(table, number, found)
    if "start" not in columns:
        raise row_error(number, "no column holds the trials' starts. Head it start_s, or marker_s.")
    if not len(table):
        raise row_error(number, "no trials follow the header.")
    window = None if columns.keys() & {"end", "duration", "after"} else _window(source)
    names = [table.values(columns.get(name), _name) for name in ("subject", "recording", "trial")]
    times = {name: table.values(columns[name], _time_in(unit, name, source)) for name, unit in units.items()}
    texts = {name: table.values(index, _text) for name, index in attributes.items()}
    read_rows = [
        Row(
            int(table.numbers[at]),
            names[0][at] or source.choices.subject,
            names[1][at] or source.choices.clip,
            names[2][at],
            {name: values[at] for name, values in times.items()},
            {name: values[at] for name, values in texts.items()},
        )
        for at in table.used.nonzero()[0].tolist()
    ]
    found.other = Log(read_rows, source, window)
    return found


def _columns(
    table: Table, number: int, found: ParsedFile
) -> tuple[dict[str, int], dict[str, str], dict[str, int]]:
    """The column of each role, the unit of each time, and the column of each attribute."""
    source, guesses = table.source, _guesses(table)
    columns: dict[str, int] = {}
    units: dict[str, str] = {}
    attributes: dict[str, int] = {}
    for index, heading in enumerate(table.header):
        if not (heading or any(table.texts(index))):
            continue
        guess, name = guesses.get(index), heading or f"column {index + 1}"
        unit = guess and guess.name in _TIMES and (guess.unit or source.choices.unit or "seconds")
        written = guess.name + _ENDINGS.get(unit or "", "") if guess else ATTRIBUTE if heading else SKIP
        example = ", ".join(filter(None, table.texts(index)[:3]))
        reading = source.decide("column", name, written, MENU, example=example)
        if reading in ("", SKIP):
            continue
        role = None if reading == ATTRIBUTE else _role_of(reading, source)
        taken, key = (columns, role.name) if role else (attributes, name)
        if key in taken:
            raise row_error(number, f"two columns are read as “{key[:40]}”.")
        taken[key] = index
        if role and role.unit:
            units[role.name] = role.unit
        is_assumed = guess and not (guess.unit or source.choices.unit) and reading == written
        if unit and is_assumed and not any(":" in text for text in table.texts(index)):
            found.notes.append(f"The column “{name[:40]}” states no unit, and is read as seconds.")
    return columns, units, attributes


def _guesses(table: Table) -> dict[int, _Role]:
    """Each role goes to the heading that suggests it best, unless the user has given it to another."""
    source = table.source
    answers = {
        at: source.given("column", heading, is_known=True)[0] for at, heading in enumerate(table.header)
    }
    taken = {role.name for answer in answers.values() if (role := _role_of(answer, source))}
    roles = {at: role for at, heading in enumerate(table.header) if (role := _role_of(heading, source))}
    has_end = any(role.name in ("end", "duration", "after") for role in roles.values())
    is_paired = not has_end and any("onset" in plain(heading) for heading in table.header)
    guesses = {}
    for at, role in sorted(roles.items(), key=lambda item: item[1].rank):
        if is_paired and plain(table.header[at]).startswith("offset"):
            role = role._replace(name="end")
        # A column `marker` or `trigger` as often holds the marker's name.
        is_text = role.name in _TIMES and not any(map(_is_time, table.texts(at)))
        if answers[at] or not (role.name in taken or (is_text and role.rank)):
            guesses[at] = role
            taken |= set() if answers[at] else {role.name}
    return guesses


def _is_time(text: str) -> bool:
    return cells.is_time(text) or cells.is_timecode(text)


def _window(source: Source) -> tuple[float, float] | None:
    question = "it has no ends. Which two numbers bound a trial, in seconds from its marker?"
    reading = source.decide(
        "setting", WINDOW, "", ("-2 to 10",), question, understand=lambda text: text * bool(_span_in(text))
    )
    return _span_in(reading)


def _span_in(text: str) -> tuple[float, float] | None:
    if not (match := _WINDOW.fullmatch(text.replace("−", "-"))):
        return None
    start, end = map(cells.number, match.groups())
    return (start, end) if start < end else None


def _name(text: str) -> str:
    """A spreadsheet or R may write trial 3 as 3.0."""
    return re.sub(r"^([0-9]+)\.0$", r"\1", text)


def _text(text: str) -> str:
    if "\0" in text:
        raise UserError("it holds a null character.")
    return text


def _time_in(unit: str, role: str, source: Source) -> Callable[[str], Any]:
    first_frame = source.choices.counting_from(0) if role in ("start", "end") else 0
    parse = cells.position(unit, first_frame)
    return lambda text: None if cells.is_missing(text) else parse(text)
