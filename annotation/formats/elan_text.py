"""ELAN's “Tab-delimited Text” export, in both of its layouts.

One has no header, and a row for each annotation: tier, participant, times, label. The other has a header,
and a column for each tier. Each time may be given several times over, in different notations.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, takewhile

from annotation.domain.errors import UserError
from annotation.domain.speech import Segment
from annotation.formats import au_tiers, cells
from annotation.formats.drafts import ParsedFile, Source
from annotation.formats.eaf import media_start
from annotation.formats.table import row_error
from annotation.formats.textgrid import Tier

_TIME_HEADING = re.compile(r"(?i)(begin time|end time|duration)( - .*)?")
_TIME = re.compile(r"[0-9]{2}:[0-9]{2}:[0-9]{2}[.,][0-9]{3}|[0-9]{1,9}([.,][0-9]{1,3})?")

Rows = Iterator[tuple[int, list[str]]]


def recognises(row: Sequence[str], source: Source) -> bool:
    row = [cell.strip() for cell in row]
    if len(row) < 3:
        return False
    if re.match(r"(?i)begin time - ", row[0]):
        return True
    times = _times(row)
    return len(times) >= 2 and not cells.is_time(row[0]) and any(not cells.is_whole(time) for time in times)


def read(first: Sequence[str], rows: Iterator[list[str]], number: int, source: Source) -> ParsedFile:
    stripped = enumerate(([cell.strip() for cell in row] for row in chain([list(first)], rows)), number)
    filled = ((n, row) for n, row in stripped if any(row))
    annotations = _by_column(filled) if _TIME_HEADING.fullmatch(first[0].strip()) else _by_row(filled)
    segments = defaultdict(list)
    for tier, segment in annotations:
        segments[tier].append(segment)
    tiers = [Tier(name, tuple(found)) for name, found in segments.items()]
    return au_tiers.understand("ELAN text export", tiers, source.choices, media_start)


def _first_time(row: list[str]) -> int:
    """The participant's column is optional, and may be empty."""
    return 1 if len(row) > 1 and _TIME.fullmatch(row[1]) else 2


def _times(row: list[str]) -> list[str]:
    """The last cell is the label, though it may be a number like the times before it."""
    return list(takewhile(_TIME.fullmatch, row[_first_time(row) : -1]))


def _by_row(rows: Rows) -> Iterator[tuple[str, Segment]]:
    for number, row in rows:
        times = _times(row)
        in_seconds = [time for time in times if ":" in time] or [t for t in times if not t.isdigit()]
        if len(in_seconds) < 2:
            raise row_error(number, "it lacks a begin and an end time.")
        yield row[0], Segment(row[_first_time(row) + len(times)], *map(cells.seconds, in_seconds[:2]))


def _by_column(rows: Rows) -> Iterator[tuple[str, Segment]]:
    number, header = next(rows)
    start, end = (_time_column(header, word, number) for word in ("begin", "end"))
    tiers = [(index, name) for index, name in enumerate(header) if name and not _TIME_HEADING.fullmatch(name)]
    for number, row in rows:
        row += [""] * (len(header) - len(row))
        try:
            times = [_seconds(header[index], row[index]) for index in (start, end)]
        except UserError as error:
            raise row_error(number, error) from error
        yield from ((name, Segment(row[index], *times)) for index, name in tiers if row[index])


def _time_column(header: list[str], word: str, number: int) -> int:
    for index, heading in enumerate(header):
        if re.fullmatch(rf"(?i){word} time - (hh:mm:ss\.ms|ss\.msec|msec)", heading):
            return index
    raise row_error(number, f"the header has no {word} time in seconds or milliseconds.")


def _seconds(heading: str, text: str) -> float:
    return cells.milliseconds(text) if heading.lower().endswith(" msec") else cells.seconds(text)
