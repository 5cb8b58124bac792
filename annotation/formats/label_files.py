"""Finding out what a file is, and reading it."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from annotation.domain.errors import UserError
from annotation.formats import (
    au_tiers,
    bp4d,
    cells,
    csvfile,
    disfa,
    eaf,
    elan_text,
    frames,
    intervals,
    openface,
    pyfeat,
    subjects,
    textgrid,
    xlsx,
)
from annotation.formats.drafts import ParsedFile, Source

TIER_SUFFIXES = (".eaf", ".textgrid")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
HEADER_WITHIN_ROWS = 30
MAX_COLUMNS = 5000
# Those with a header come first, since a row of data could pass for one of the others.
_WITHOUT_HEADER = (disfa, elan_text)
_TABLES = (openface, pyfeat, intervals, frames, bp4d, subjects, *_WITHOUT_HEADER)


def read_file(path: Path, source: Source) -> list[ParsedFile]:
    """What the file holds: one thing, or one for each sheet of a workbook."""
    suffix = source.name.suffix.lower()
    if suffix == ".eaf":
        return [eaf.read(path, source.choices)]
    if suffix == ".textgrid":
        return [au_tiers.understand("TextGrid", textgrid.read_tiers(path), source.choices, lambda clock: 0)]
    if suffix in (".xls", ".ods", ".numbers"):
        raise UserError("Save this spreadsheet as .xlsx or CSV first.")
    found = list(_sheets(path, source) if suffix == ".xlsx" else islice(_delimited(path, source), 1))
    if not found:
        raise UserError(
            f"No header that facslab knows is in the first {HEADER_WITHIN_ROWS} rows. An interval table has "
            "the columns subject, clip, coder, au, onset and offset. A per-frame table has a column “frame” "
            "and columns such as AU12."
        )
    return found


def _delimited(path: Path, source: Source) -> Iterator[ParsedFile]:
    return filter(None, (_table(rows, source) for rows in csvfile.readings(path)))


def _sheets(path: Path, source: Source) -> Iterator[ParsedFile]:
    return filter(None, (_table(rows, source) for rows in xlsx.sheets(path)))


def _table(rows: Iterator[list[str]], source: Source) -> ParsedFile | None:
    head = list(islice(rows, HEADER_WITHIN_ROWS))
    if any(len(row) > MAX_COLUMNS for row in head):
        raise UserError(f"The table has more than {MAX_COLUMNS:,} columns.")
    for kind in _TABLES:
        for number, row in enumerate(head, 1):
            if kind.recognises(row, source):
                first = _first_of_data(head, number) if kind in _WITHOUT_HEADER else number
                return kind.read(head[first - 1], chain(head[first:], rows), first, source)
    return None


def _first_of_data(head: list[list[str]], number: int) -> int:
    """A damaged first row must be reported, and not passed over as a title."""
    for earlier, row in enumerate(head[: number - 1], 1):
        if len(row) == len(head[number - 1]) and any(cells.is_time(cell.strip()) for cell in row):
            return earlier
    return number
