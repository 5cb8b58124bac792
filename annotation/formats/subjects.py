"""A table of subjects: their code, and any other columns as attributes."""

from collections.abc import Iterator, Sequence

from annotation.formats.account import SKIP
from annotation.formats.cells import quoted
from annotation.formats.columns import by_headings
from annotation.formats.drafts import ParsedFile
from annotation.formats.presets import GENERAL
from annotation.formats.roles import WEAK, role_in
from annotation.formats.source import Source
from annotation.formats.table import Table, row_error

ATTRIBUTE, NEW = "attribute", "new"
_SUMMARY_ROWS = ("total", "sum", "mean", "average")


def _subject_column(row: Sequence[str], source: Source) -> int | None:
    roles, _ = by_headings(row, GENERAL, source)
    return next((index for index, role in roles.items() if role.name == "subject"), None)


def recognises(row: Sequence[str], source: Source) -> bool:
    """A table with a column that only labels have was meant to hold labels, not attributes."""
    found = [role for cell in row if (role := role_in(cell, source.codes))]
    names, sure = {role.name for role, _ in found}, {role.name for role, rank in found if rank < WEAK}
    of_labels = sure & {"clip", "coder", "onset", "offset", "frame"} or {"au", "time"} <= names
    return (
        sum(bool(cell.strip()) for cell in row) > 1
        and not of_labels
        and _subject_column(row, source) is not None
    )


def read(header: Sequence[str], rows: Iterator[list[str]], number: int, source: Source) -> ParsedFile:
    source = source.with_headings(header)
    table = Table(header, rows, number + 1, source)
    code = _subject_column(header, source)
    columns = {}
    for index, heading in enumerate(table.header):
        if heading or any(table.texts(index)):
            guess = "subject" if index == code else ATTRIBUTE if heading else SKIP
            name, example = heading or f"column {index + 1}", ", ".join(filter(None, table.texts(index)[:3]))
            if (
                source.decide("column", name, guess, ("subject", ATTRIBUTE, SKIP), example=example)
                == ATTRIBUTE
            ):
                if name in columns:
                    raise row_error(number, "two columns have the same heading.")
                columns[name] = table.values(index, str)
    written = table.values(code, str)
    texts = set(written)
    codes = {text: _code(text, texts, source) for text in table.texts(code) if text}
    found = ParsedFile("Subject table")
    for row, (text, *values) in enumerate(zip(written, *columns.values(), strict=True)):
        if text.lower() in _SUMMARY_ROWS:
            found.notes.append(f"Row {table.numbers[row]}, “{text}”, is left out.")
        elif not text or codes[text] in found.subjects:
            problem = f"subject {text[:40]} has two rows, and a table of subjects has one for each."
            table.refuse([row], problem if text else "it has no subject.")
        elif codes[text]:
            found.subjects[codes[text]] = {
                name: value for name, value in zip(columns, values, strict=True) if value
            }
    return found


def _code(text: str, written: set[str], source: Source) -> str:
    """The study's own spelling, unless the table uses that for someone else."""
    fitting = [code for code in source.subjects.fitting(text) if code == text or code not in written]
    if fitting in ([], [text]):
        return text
    question = f"which subject is {quoted(text)}?"
    reading = source.decide("name", text, fitting[0] * (len(fitting) == 1), (*fitting, NEW, SKIP), question)
    return {NEW: text, SKIP: ""}.get(reading, reading)
