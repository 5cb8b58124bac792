"""A table in memory. Each column keeps its different texts once, so each is parsed once."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import count, islice
from typing import Any, NamedTuple

import numpy as np

from annotation.domain.errors import UserError
from annotation.formats.csvfile import restored
from annotation.formats.source import Source

_BATCH = 2000
MAX_CELLS = 100_000_000


def plain(heading: str) -> str:
    """`Subject ID` and `subject_id` are both `subjectid`."""
    return re.sub(r"[\W_]+", "", heading.lower())


def row_error(number: int, problem: object) -> UserError:
    return UserError(f"Row {number}: {problem}")


class Column(NamedTuple):
    texts: list[str]
    codes: np.ndarray


class Table:
    """The rows under a header, less the empty ones. `numbers` are the rows as a spreadsheet counts them.

    A row that cannot be read is entered in the account, and no longer `used`.
    """

    def __init__(
        self,
        header: Sequence[str],
        rows: Iterator[list[str]],
        first_row: int,
        source: Source,
        keep: Collection[int] | None = None,
    ) -> None:
        self.header = [restored(cell.strip()) for cell in header]
        self.source = source
        kept = list(range(len(header)) if keep is None else keep)
        seen: dict[int, dict[str, int]] = {index: defaultdict(count().__next__) for index in kept}
        codes: dict[int, list[np.ndarray]] = {index: [np.empty(0, np.int32)] for index in kept}
        numbers = [np.empty(0, np.int32)]
        numbered = self._filled(rows, first_row, list(header))
        while batch := list(islice(numbered, _BATCH)):
            if len(numbers) * len(batch) * len(kept) > MAX_CELLS:
                raise UserError(f"The table has more than {MAX_CELLS:,} cells. Split it into smaller files.")
            numbers.append(np.array([number for number, _ in batch], np.int32))
            cells = list(zip(*(row for _, row in batch), strict=False))
            for index in kept:
                codes[index].append(np.fromiter(map(seen[index].__getitem__, cells[index]), np.int32))
        self.numbers = np.concatenate(numbers)
        self.used = np.ones(len(self.numbers), bool)
        self._wanted = self.used.copy()
        self.columns = {
            index: Column([restored(text.strip()) for text in seen[index]], np.concatenate(codes.pop(index)))
            for index in kept
        }

    def _filled(
        self, rows: Iterator[list[str]], first: int, header: list[str]
    ) -> Iterator[tuple[int, list[str]]]:
        width = len(header)
        for number, row in enumerate(rows, first):
            if row == header or not (row and (row[0].strip() or "".join(row).strip())):
                continue
            if len(row) < width:
                row += [""] * (width - len(row))
            elif len(row) > width and "".join(row[width:]).strip():
                self.report(number, f"it has {len(row)} cells, and the header has {width}.")
                continue
            yield number, row

    def __len__(self) -> int:
        return len(self.numbers)

    def report(self, number: int, problem: object, index: int | None = None) -> None:
        column = "" if index is None else f", column “{self.header[index][:40]}”"
        self.source.bad_row(int(number), f"Row {number}{column}: {problem}")

    def refuse(self, rows: Any, problem: object, index: int | None = None) -> None:
        """Report these rows, given as a mask or as positions, and use them no further."""
        for number in self.numbers[rows][self._wanted[rows]].tolist():
            self.report(number, problem, index)
        self.used[rows] = False

    def leave_out(self, rows: Any) -> None:
        """These rows are about something else, so whatever is wrong in them does not matter."""
        self.used[rows] = self._wanted[rows] = False

    def add_column(self, heading: str, text: str) -> None:
        """One with the same text in every row, for what stands above the header."""
        self.columns[len(self.header)] = Column([text], np.zeros(len(self), np.int32))
        self.header.append(heading)

    def texts(self, index: int | None) -> list[str]:
        """The column's different texts. A column that the table lacks reads as empty cells."""
        return self.columns[index].texts if index in self.columns and index is not None else [""]

    def commonest_first(self, index: int | None) -> list[str]:
        if index is None:
            return []
        texts, codes = self.columns[index]
        return [texts[code] for code in np.argsort(-np.bincount(codes), kind="stable")]

    def values(self, index: int | None, parse: Callable[[str], Any], dtype: Any = object) -> np.ndarray:
        """One parsed value a row. A row that cannot be parsed is refused, and holds None or 0."""
        if index is None:
            return np.broadcast_to(np.fromiter([parse("")], dtype), len(self))
        texts, codes = self.columns[index]
        parsed, errors = [], {}
        for code, text in enumerate(texts):
            try:
                parsed.append(parse(text))
            except UserError as error:
                errors[code] = str(error)
                parsed.append(None if dtype is object else 0)
        if errors:
            for row in np.flatnonzero(np.isin(codes, list(errors))).tolist():
                self.refuse([row], errors[codes[row]], index)
        return np.fromiter(parsed, dtype)[codes]

    def groups(self, columns: Sequence[np.ndarray]) -> dict[tuple[Any, ...], np.ndarray]:
        """The positions of the used rows that share their values in `columns`, first seen first."""
        rows = np.flatnonzero(self.used)
        seen: dict[tuple[Any, ...], int] = defaultdict(count().__next__)
        keys = zip(*(column[rows] for column in columns), strict=True)
        group = np.fromiter(map(seen.__getitem__, keys), np.int32, len(rows))
        positions = np.split(rows[np.argsort(group, kind="stable")], np.cumsum(np.bincount(group)))
        return dict(zip(seen, positions, strict=False))
