"""Delimited text. What is written here is safe to open in a spreadsheet, and reads back as it was."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TextIO

from annotation.domain.errors import UserError
from annotation.formats.text import read_text

DELIMITERS = ",;\t|"
# Text that already starts with apostrophes gets one more, so that taking one away is always right.
_FORMULA = re.compile(r"'*\s*[=+\-@]")


def disarmed(text: str) -> str:
    """The text with an apostrophe in front if a spreadsheet would run it as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def restored(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def write_csv(file: TextIO, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """None is written as an empty cell. Pass numbers as numbers, or the negative ones are disarmed."""
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(disarmed, header))
    writer.writerows([disarmed(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)


def csv_text(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    file = io.StringIO()
    write_csv(file, header, rows)
    return file.getvalue()


def save_csv(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        write_csv(file, header, rows)


def write_harmless(file: TextIO, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """For rows whose texts are disarmed already. It takes half the time."""
    csv.writer(file, lineterminator="\n").writerows(chain([header], rows))


def save_harmless(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        write_harmless(file, header, rows)


def readings(path: Path) -> Iterator[Iterator[list[str]]]:
    """The file's rows, once for each delimiter. The right reading is the one that shows a header."""
    data = read_text(path).encode()
    return (_rows(data, delimiter) for delimiter in DELIMITERS)


def _rows(data: bytes, delimiter: str) -> Iterator[list[str]]:
    lines = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig", newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        yield from reader
    except csv.Error as error:
        raise UserError(f"Row {reader.line_num} cannot be read: {error}. Is a quote left open?") from error
