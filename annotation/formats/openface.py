"""OpenFace's output: `AU12_c` is presence and `AU12_r` intensity from 0 to 5. Frames count from 1."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from annotation.domain import facs
from annotation.formats import cells, lanes
from annotation.formats.drafts import ParsedFile, Source, Whose
from annotation.formats.table import Table, column_name

_COLUMN = re.compile(r"au([0-9]{2})([cr])")


def recognises(row: Sequence[str], source: Source) -> bool:
    """In other tables, `AU12_R` is the right side."""
    names = list(map(column_name, row))
    if "success" in names or "confidence" in names:
        return any(map(_COLUMN.fullmatch, names))
    return any(re.fullmatch(r"(?i:AU)[0-9]{2}_[cr]", cell.strip()) for cell in row)


def read(header: Sequence[str], rows: Iterator[list[str]], number: int, source: Source) -> ParsedFile:
    table = Table(header, rows, number + 1, keep=_wanted)
    tracked = table.values(table.find("success"), lambda text: not text or cells.number(text) != 0, bool)
    values = {}
    for code in sorted({match[1] for name in table.names if (match := _COLUMN.fullmatch(name))}):
        presence, strength = (table.find(f"au{code}{kind}") for kind in "cr")
        level = np.zeros(len(table)) if strength is None else table.values(strength, cells.number, float)
        # Without OpenFace's own decision, an AU is present from the lowest intensity up.
        present = level >= 1 if presence is None else table.values(presence, cells.number, float) > 0
        lane = np.where(present, lanes.ON + np.clip(np.round(level), 0, 5), lanes.OFF)
        values[facs.parse_score(code).au] = np.where(tracked, lane, lanes.UNCODED).astype(np.int8)
    first_frame = source.choices.counting_from(1)
    frames = lanes.frame_numbers(table, table.find("frame"), first_frame)
    whose = Whose.chosen(source.choices, "OpenFace", cells.SUGGESTION)
    drafts = lanes.drafts_of(table, frames, values, whose)
    return ParsedFile("OpenFace", drafts, frozenset(values), "frames", first_frame)


def _wanted(cell: str) -> bool:
    name = column_name(cell)
    return name in ("frame", "success", *Whose._fields) or bool(_COLUMN.fullmatch(name))
