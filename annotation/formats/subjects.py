"""A table of subjects: their code, and any other columns as attributes."""

from collections.abc import Iterator, Sequence

from annotation.formats.drafts import ParsedFile, Source
from annotation.formats.table import Table, column_name, row_error

# A table with one of these was meant to hold labels, and must not be taken for attributes.
_OF_LABELS = {"clip", "coder", "aus", "onset", "offset", "frame"}
_SUMMARY_ROWS = ("total", "sum", "mean", "average")


def recognises(row: Sequence[str], source: Source) -> bool:
    names = {column_name(cell) for cell in row} - {""}
    return "subject" in names and len(names) > 1 and not names & _OF_LABELS


def read(header: Sequence[str], rows: Iterator[list[str]], number: int, source: Source) -> ParsedFile:
    table = Table(header, rows, number + 1, keep=bool)
    code = table.find("subject")
    headings = [heading for index, heading in enumerate(table.header) if heading and index != code]
    if len(set(headings)) < len(headings):
        raise row_error(number, "two columns have the same heading.")
    columns = [table.values(table.header.index(heading), str) for heading in headings]
    subjects: dict[str, dict[str, str]] = {}
    notes = []
    for row, subject, *values in zip(table.numbers, table.values(code, str), *columns, strict=True):
        if subject.lower() in _SUMMARY_ROWS:
            notes.append(f"Row {row}, “{subject}”, is left out.")
            continue
        if not subject or subject in subjects:
            raise row_error(row, f"subject {subject[:40]} has two rows." if subject else "it has no subject.")
        subjects[subject] = {heading: value for heading, value in zip(headings, values, strict=True) if value}
    return ParsedFile("Subject table", subjects=subjects, notes=notes)
