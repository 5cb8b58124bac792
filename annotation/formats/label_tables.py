"""Finding the header of a table, and handing the table to its reader."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from annotation.domain.errors import UserError
from annotation.formats import au_files, bp4d, cells, detectors, elan_text, events, frames, subjects
from annotation.formats.columns import INTERVALS, Columns, by_headings, could_be_header, is_header
from annotation.formats.drafts import ParsedFile
from annotation.formats.presets import DATAVYU, GENERAL, Preset, preset_for
from annotation.formats.source import Source

HEADER_WITHIN_ROWS = 60
MAX_COLUMNS = 5000
NO_HEADER = (
    f"No header that facslab knows is in the first {HEADER_WITHIN_ROWS} rows. An interval table has the "
    "columns au, onset and offset. A per-frame table has a column “frame” and columns such as AU12."
)
_DATAVYU_ONSET = re.compile(r"(.+)\.onset")

Reader = Callable[[Source], ParsedFile]


class Sheet(NamedTuple):
    """A table that has been found and not yet read. Each column of Datavyu's is one."""

    name: str
    read: Reader


class Rows:
    """A sheet's rows, of which the first can be looked at again and again."""

    def __init__(self, rows: Iterator[list[str]]) -> None:
        self.head, self._rest = list(islice(rows, HEADER_WITHIN_ROWS)), rows
        if any(len(row) > MAX_COLUMNS for row in self.head):
            raise UserError(f"The table has more than {MAX_COLUMNS:,} columns.")

    def below(self, at: int) -> Iterator[list[str]]:
        return chain(self.head[at + 1 :], self._rest)


def tables_in(rows: Rows, source: Source) -> list[Sheet]:
    """Those with a header come first, since a row of data could pass for one of the others."""
    filled = [(at, row) for at, row in enumerate(rows.head) if sum(bool(cell.strip()) for cell in row) > 1]
    for at, row in filled:
        if other := next((other for other in source.other_tables if other.recognises(row, source)), None):
            return [Sheet("", partial(other.read, row, rows.below(at), at + 1))]
        if elan_text.has_header(row):
            return [Sheet("", partial(elan_text.read, rows.head[:at], row, rows.below(at)))]
        if blocks := _datavyu(row, rows.below(at)):
            return blocks
        preset = preset_for(row)
        if preset is not GENERAL or is_header(row, by_headings(row, preset, source.with_headings(row))[0]):
            return [Sheet("", partial(_read, rows.head[:at], row, rows.below(at), preset))]
    for kind in (bp4d, subjects, au_files, elan_text):
        for at, row in filled:
            if kind.recognises(row, source):
                at = _first_of_data(rows.head, at) if kind in (au_files, elan_text) else at
                if kind is elan_text:
                    return [Sheet("", partial(elan_text.read, rows.head[:at], rows.head[at], rows.below(at)))]
                return [Sheet("", partial(kind.read, rows.head[at], rows.below(at), at + 1))]
    for at, row in filled:
        if could_be_header(by_headings(row, GENERAL, source.with_headings(row))[0]):
            return [Sheet("", partial(_read, rows.head[:at], row, rows.below(at), GENERAL))]
    return []


def unknown_table(readings: Sequence[Rows], source: Source) -> UserError:
    """Enter the columns under the likeliest header, so that the user can say what they are."""
    candidates = [
        (len(by_headings(row, GENERAL, source)[0]), sum(map(bool, row)), -at, n)
        for n, rows in enumerate(readings)
        for at, row in enumerate(rows.head)
        if sum(map(bool, row)) > 1 and not any(cells.is_time(cell.strip()) for cell in row)
    ]
    if not candidates:
        return UserError(NO_HEADER)
    *_, back, n = max(candidates)
    head = readings[n].head
    Columns(head[:-back], head[-back], iter(head[1 - back :]), GENERAL, source.with_headings(head[-back]))
    return UserError(f"{NO_HEADER} Say what the columns of row {1 - back} hold (--column).")


def _read(
    above: Sequence[Sequence[str]],
    header: Sequence[str],
    rows: Iterator[list[str]],
    preset: Preset,
    source: Source,
) -> ParsedFile:
    is_export = {"subject", "clip", "coder", "origin", "protocol"} <= set(header)
    columns = Columns(above, header, rows, preset, source.with_headings(header, is_export))
    if not columns.is_settled:
        return ParsedFile(preset.name or columns.kind)
    reader = detectors if preset.is_detector else events if columns.kind == INTERVALS else frames
    return replace(reader.read(columns), is_export=is_export)


def _datavyu(header: Sequence[str], rows: Iterator[list[str]]) -> list[Sheet]:
    """Its columns lie side by side, each with its own `face.onset`, `face.offset` and codes."""
    header = [cell.strip().lower() for cell in header]
    names = [m[1] for cell in header if (m := _DATAVYU_ONSET.fullmatch(cell)) and f"{m[1]}.offset" in header]
    if not names:
        return []
    blocks = defaultdict(list)
    for index, cell in enumerate(header):
        blocks[next((name for name in names if cell.startswith(f"{name}.")), "")].append(index)
    body = [row + [""] * (len(header) - len(row)) for row in rows]
    shared = [index for index in blocks[""] if header[index] not in ("framenum", "time")]
    sheets = []
    for name in names:
        # An export that nests cells, or has a row for each frame, repeats them.
        seen, block = set(), []
        for row in body:
            own = [row[index] for index in blocks[name]]
            cells_of_row = own + [row[index] for index in shared]
            block.append(cells_of_row if any(own) and tuple(cells_of_row) not in seen else [])
            seen.add(tuple(cells_of_row))
        headings = [header[index].removeprefix(f"{name}.") for index in blocks[name] + shared]
        sheets.append(Sheet(name, partial(_read_datavyu, headings, block)))
    return sheets


def _read_datavyu(header: list[str], rows: list[list[str]], source: Source) -> ParsedFile:
    return _read((), header, iter(rows), DATAVYU, source)


def _first_of_data(head: list[list[str]], at: int) -> int:
    """A damaged first row must be reported, and not passed over as a title."""
    for earlier, row in enumerate(head[:at]):
        if len(row) == len(head[at]) and any(cells.is_time(cell.strip()) for cell in row):
            return earlier
    return at
