"""A table in memory. Each column keeps its different texts once, so each is parsed once."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice
from typing import Any, NamedTuple

import numpy as np

from annotation.domain.errors import UserError
from annotation.formats.csvfile import restored

_BATCH = 2000
MAX_CELLS = 100_000_000
# What people call the columns that facslab knows.
_NAMES = {
    "subject": "subjects subjectid subjectcode participant participantid",
    "clip": "clipid clipname video videoname file filename",
    "coder": "coderid annotator rater",
    "au": "aus actionunit actionunits aucode code score facs",
    "frame": "frames framenumber frameno frameindex frameid",
    "time": "timestamp seconds times timesec timeseconds",
}
_ALIASES = {alias: name for name, aliases in _NAMES.items() for alias in aliases.split()}


def column_name(cell: str) -> str:
    """`Subject ID`, `subject_id` and `participant` are all `subject`."""
    plain = re.sub(r"[\W_]+", "", cell.lower())
    return _ALIASES.get(plain, plain)


def row_error(number: int, problem: object) -> UserError:
    return UserError(f"Row {number}: {problem}")


class Column(NamedTuple):
    texts: list[str]
    codes: np.ndarray


class Table:
    """The rows under a header, less the empty ones. `numbers` are the rows as a spreadsheet counts them."""

    def __init__(
        self, header: Sequence[str], rows: Iterator[list[str]], first_row: int, keep: Callable[[str], Any]
    ) -> None:
        self.header = [restored(cell.strip()) for cell in header]
        self.names = [column_name(cell) for cell in header]
        kept = [index for index, cell in enumerate(self.header) if keep(cell)]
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
        self._columns = {
            index: Column([restored(text.strip()) for text in seen[index]], np.concatenate(codes.pop(index)))
            for index in kept
        }

    @staticmethod
    def _filled(rows: Iterator[list[str]], first: int, header: list[str]) -> Iterator[tuple[int, list[str]]]:
        width = len(header)
        for number, row in enumerate(rows, first):
            if row == header or not (row and (row[0].strip() or "".join(row).strip())):
                continue
            if len(row) < width:
                row += [""] * (width - len(row))
            elif len(row) > width and "".join(row[width:]).strip():
                raise row_error(number, f"it has {len(row)} cells, and the header has {width}.")
            yield number, row

    def __len__(self) -> int:
        return len(self.numbers)

    def find(self, *names: str) -> int | None:
        """The position of the column with the first of these names that the table has."""
        for name in names:
            if self.names.count(name) > 1:
                first, second = [self.header[i] for i, other in enumerate(self.names) if other == name][:2]
                raise UserError(f"The columns “{first}” and “{second}” both give the {name}. Keep one.")
            if name in self.names:
                return self.names.index(name)
        return None

    def distinct(self, index: int | None, parse: Callable[[str], Any]) -> list[Any]:
        """The column's different texts, parsed. A column that the table lacks reads as empty cells."""
        if index is None:
            return [parse("")]
        parsed = []
        for code, text in enumerate(self._columns[index].texts):
            try:
                parsed.append(parse(text))
            except UserError as error:
                number = self.numbers[np.argmax(self._columns[index].codes == code)]
                raise UserError(f"Row {number}, column “{self.header[index][:40]}”: {error}") from error
        return parsed

    def commonest_first(self, index: int | None) -> list[str]:
        if index is None:
            return []
        texts, codes = self._columns[index]
        return [texts[code] for code in np.argsort(-np.bincount(codes), kind="stable")]

    def values(self, index: int | None, parse: Callable[[str], Any], dtype: Any = object) -> np.ndarray:
        """One parsed value a row."""
        distinct = np.fromiter(self.distinct(index, parse), dtype)
        if index is None:
            return np.broadcast_to(distinct, len(self))
        return distinct[self._columns[index].codes]

    def groups(self, columns: Sequence[np.ndarray]) -> dict[tuple[Any, ...], np.ndarray]:
        """The positions of the rows that share their values in `columns`, in order of first appearance."""
        seen: dict[tuple[Any, ...], int] = defaultdict(count().__next__)
        group = np.fromiter(map(seen.__getitem__, zip(*columns, strict=True)), np.int32, len(self))
        positions = np.split(np.argsort(group, kind="stable"), np.cumsum(np.bincount(group)))
        return dict(zip(seen, positions, strict=False))
