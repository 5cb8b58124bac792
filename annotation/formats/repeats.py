"""Noticing that a table codes the same frames twice, which a column that was not understood may explain."""

from collections.abc import Sequence

import numpy as np

from annotation.formats import cells
from annotation.formats.table import Table


def has_repeats(table: Table, keys: Sequence[int], start: int, end: int | None) -> bool:
    """Whether rows that agree in the columns `keys` overlap in time. Rows with no `end` are moments."""
    starts = _numbers(table, start)
    ends = starts if end is None else _numbers(table, end)
    codes = [table.columns[index].codes for index in keys]
    order = np.lexsort([starts, *codes])
    earlier, later = order[:-1], order[1:]
    overlap = (starts[later] < ends[earlier]) | (starts[later] == starts[earlier])
    return bool(np.logical_and.reduce([overlap, *(own[earlier] == own[later] for own in codes)]).any())


def _numbers(table: Table, index: int) -> np.ndarray:
    texts, codes = table.columns[index]
    values = [cells.number(text) if cells.fits(cells.number, [text]) else np.nan for text in texts]
    return np.array(values, float)[codes]
