"""ELAN's “Tab-delimited Text” export, of one file or of several, in both of its layouts.

One has no header, and a row for each annotation: tier, participant, times, label, file. The other has a
header, and a column for each tier. Each time may be given several times over, in different notations.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, takewhile
from typing import NamedTuple
from urllib.parse import unquote

from annotation.domain.errors import UserError
from annotation.domain.speech import Segment
from annotation.formats import cells, tier_labels
from annotation.formats.drafts import UNITS, ParsedFile, video_hints, video_name
from annotation.formats.eaf import media_start
from annotation.formats.events import is_offset_included
from annotation.formats.source import Source
from annotation.formats.table import row_error
from annotation.formats.tier_roles import LabelTier

NAME = "ELAN text export"
_TIME_HEADING = re.compile(r"(?i)(begin time|end time|duration)( - .*)?")
_TIME = re.compile(r"[0-9]{1,2}:[0-9]{2}:[0-9]{2}([.,][0-9]{1,6}|:[0-9]{2})?|[0-9]{1,9}([.,][0-9]{1,3})?")
_VIDEO_LINE = re.compile(r"#(file:.*?) -- offset: (-?[0-9]{1,9})")
# An export in milliseconds whose every annotation is shorter than this has been through a spreadsheet.
_MIN_MILLISECONDS = 20

Rows = list[tuple[int, list[str]]]


class _Annotation(NamedTuple):
    file: str
    tier: str
    participant: str
    segment: Segment


def has_header(row: Sequence[str]) -> bool:
    return len(row) > 2 and any(cell.strip().lower().startswith("begin time - ") for cell in row)


def recognises(row: Sequence[str], source: Source) -> bool:
    row = _without_files([cell.strip() for cell in row])[0]
    if len(row) < 3 or cells.is_time(row[0]) or len(times := _times(row)) < 2:
        return False
    if not all(map(cells.is_whole, times)):
        return True
    begin, end, *duration = map(cells.frame, times[:3])
    is_of_aus = source.codes.in_heading(row[0]).is_marked or "facs" in row[0].lower()
    return begin <= end and (duration == [end - begin] or is_of_aus or not row[1])


def read(
    head: Sequence[Sequence[str]], first: Sequence[str], rows: Iterator[list[str]], source: Source
) -> ParsedFile:
    stripped = enumerate(
        ([cell.strip() for cell in row] for row in chain([list(first)], rows)), len(head) + 1
    )
    filled = [(n, row) for n, row in stripped if any(row) and not row[0].startswith("#file:")]
    files: dict[str, dict[tuple[str, str], list[Segment]]] = defaultdict(lambda: defaultdict(list))
    for file, tier, participant, segment in (_by_column if has_header(first) else _by_row)(filled, source):
        files[file][tier, participant].append(segment)
    videos = [m for row in head if (m := _VIDEO_LINE.match("".join(row[:1]).strip('" ')))]
    offset = cells.milliseconds(videos[0][2]) if videos and len(files) == 1 else 0
    shift = offset if offset and not is_offset_included(source, offset) else 0
    found = ParsedFile(NAME)
    for file, segments in files.items():
        tiers = [
            LabelTier(name, tuple(marks), participant) for (name, participant), marks in segments.items()
        ]
        paths = [file] if file else [unquote(video[1]) for video in videos]
        hints = [hint for path in paths for hint in video_hints(path)]
        part = tier_labels.understand(NAME, tiers, source, lambda clock, _: media_start(clock) + shift, hints)
        clip = {"clip": video_name(file)} if len(files) > 1 else {}
        found.drafts += [draft._replace(whose=draft.whose._replace(**clip)) for draft in part.drafts]
        found.aus |= part.aus
        found.protocol = part.protocol
    return found


def _without_files(row: list[str]) -> tuple[list[str], str]:
    """An export of several files ends each row with the file's name, its path, or both."""
    at = next((n for n, cell in enumerate(row) if n > 2 and cell.lower().endswith(".eaf")), None)
    return (row, "") if at is None else (row[:at], max(row[at : at + 2], key=len))


def _first_time(row: list[str]) -> int:
    """The participant's column is optional, and may be empty."""
    return 1 if len(row) > 1 and _TIME.fullmatch(row[1]) else 2


def _times(row: list[str], first: int | None = None) -> list[str]:
    """The last cell is the label, though it may be a number like the times before it."""
    return list(takewhile(_TIME.fullmatch, row[_first_time(row) if first is None else first : -1]))


def _is_same_time(one: str, other: str) -> bool:
    if cells.is_timecode(one) or cells.is_timecode(other):
        return cells.is_timecode(one) != cells.is_timecode(other)
    values = [{round(cells.seconds(t) * 1000), int(t) if t.isdigit() else t} for t in (one, other)]
    return bool(values[0] & values[1])


def _by_row(rows: Rows, source: Source) -> Iterator[_Annotation]:
    split = [(number, *_without_files(row)) for number, row in rows]
    first, notations, length = _layout([row for _, row, _ in split])
    begins = [row[first] for _, row, _ in split if len(row) > first]
    if begins and cells.is_timecode(begins[0]):
        raise UserError("its times are timecodes. Export it from ELAN with times in hh:mm:ss.ms or in msec.")
    pairs = [row[first : first + 2 * notations : notations] for _, row, _ in split]
    unit = _unit([pair for pair in pairs if len(pair) == 2 and all(map(_TIME.fullmatch, pair))], source)
    for (number, row, file), pair in zip(split, pairs, strict=True):
        if len(pair) < 2 or not all(map(cells.is_time, pair)):
            source.bad_row(number, f"Row {number}: it lacks a begin and an end time.")
        elif unit:
            label = "".join(row[first + length : first + length + 1])
            start, end = (cells.time_in(unit, text) for text in pair)
            yield _Annotation(file, row[0], row[1] if first == 2 else "", Segment(label, start, end))


def _layout(rows: list[list[str]]) -> tuple[int, int, int]:
    """Where the times start, in how many notations each is given, and how many cells they take."""
    # A participant may be a number, but is not followed by the same time in another notation, nor by a sum.
    for first in (1, 2) if sum(_first_time(row) == 1 for row in rows) * 2 > len(rows) else (2,):
        timed = [times for row in rows[:200] if len(times := _times(row, first)) >= 2]
        shifted = [times for row in rows[:200] if len(times := _times(row, 2)) >= 2]
        is_participant = first == 1 and len(shifted) == len(timed) and _is_participant(timed)
        if timed and not is_participant:
            repeats = (len(list(takewhile(lambda t: _is_same_time(times[0], t), times))) for times in timed)  # noqa: B023
            notations = max(min(min(repeats), min(map(len, timed)) // 2), 1)
            has_duration = all(_is_sum(times[: 3 * notations : notations]) for times in timed)
            return first, notations, notations * (2 + has_duration)
    return 2, 1, 2


def _is_participant(timed: list[list[str]]) -> bool:
    return all(times[0].isdigit() and not _is_sum(times[:3]) for times in timed) and all(
        _is_sum(times[1:4]) or (":" in times[1] or "." in times[1]) for times in timed
    )


def _is_sum(times: list[str]) -> bool:
    if len(times) < 3 or any(map(cells.is_timecode, times)):
        return False
    begin, end, duration = map(cells.seconds, times)
    return abs(begin + duration - end) < 0.0021


def _unit(pairs: list[list[str]], source: Source) -> str:
    if not all(text.isdigit() for pair in pairs for text in pair):
        return "seconds"
    is_long = any(int(end) - int(begin) >= _MIN_MILLISECONDS for begin, end in pairs)
    guess = source.choices.unit if source.choices.unit in UNITS[1:] else "milliseconds" * is_long
    return source.decide("setting", "unit", guess, UNITS[1:], "are its times in seconds or milliseconds?")


def _by_column(rows: Rows, source: Source) -> Iterator[_Annotation]:
    (number, header), *body = rows
    start, end = _time_column(header, "begin time"), _time_column(header, "end time")
    last = _time_column(header, "duration") if end is None else end
    if start is None or last is None:
        raise row_error(number, "the header has no begin and end time in seconds or milliseconds.")
    files = [index for index, name in enumerate(header) if name.lower() in ("file", "file path")]
    tiers = [
        (index, name)
        for index, name in enumerate(header)
        if name and index not in files and not _TIME_HEADING.fullmatch(name)
    ]
    seen = set()
    for number, row in ((number, row) for number, row in body if row != header):
        row += [""] * (len(header) - len(row))
        try:
            begin, other = (_seconds(header[index], row[index]) for index in (start, last))
        except UserError as error:
            source.bad_row(number, f"Row {number}: {error}")
            continue
        file = max((row[index] for index in files), key=len, default="")
        for index, name in tiers:
            found = _Annotation(file, name, "", Segment(row[index], begin, other + begin * (end is None)))
            if row[index] and found not in seen:
                seen.add(found)
                yield found


def _time_column(header: list[str], word: str) -> int | None:
    pattern = re.compile(rf"(?i){word} - (hh:mm:ss\.ms|ss\.msec|msec)")
    return next((index for index, heading in enumerate(header) if pattern.fullmatch(heading)), None)


def _seconds(heading: str, text: str) -> float:
    return cells.milliseconds(text) if heading.lower().endswith(" msec") else cells.seconds(text)
