"""BP4D: a header of numbers, a frame column, and a column for each AU, with 9 for not coded."""

from collections.abc import Iterator, Sequence

import numpy as np

from annotation.domain import facs
from annotation.domain.errors import UserError
from annotation.formats import cells, lanes
from annotation.formats.drafts import ParsedFile, Source, Whose
from annotation.formats.table import Table, column_name


def recognises(row: Sequence[str], source: Source) -> bool:
    """The first heading is 0 or empty, and the others are rising AU numbers."""
    first, *rest = [cell.strip() for cell in row] or [""]
    filled = [cell for cell in rest if cell]
    heads_frames = cells.frame(first) == 0 if cells.is_whole(first) else column_name(first) in ("", "frame")
    if len(filled) < 2 or not heads_frames or not all(map(cells.is_whole, filled)):
        return False
    numbers = [cells.frame(cell) for cell in filled]
    return numbers[0] > 0 and numbers == sorted(set(numbers))


def read(header: Sequence[str], rows: Iterator[list[str]], number: int, source: Source) -> ParsedFile:
    table = Table(["frame", *header[1:]], rows, number + 1, keep=bool)
    values, strangers = {}, []
    for index, heading in enumerate(table.header[1:], 1):
        if heading and ((lane := table.values(index, lanes.level, np.int8)) != lanes.UNCODED).any():
            code = str(cells.frame(heading))
            if code in facs.CODES:
                values[code] = lane
            elif (lane > lanes.OFF).any():
                strangers.append(code)
    if not values:
        raise UserError("No AU is coded in it: every value is 9.")
    first_frame = source.choices.counting_from(1)
    frames = lanes.frame_numbers(table, 0, first_frame)
    whose = Whose.chosen(source.choices, coder="BP4D")
    drafts = lanes.drafts_of(table, frames, lanes.as_presence(values), whose)
    notes = [f"Left out, as they are not FACS codes: columns {', '.join(strangers)}."] if strangers else []
    return ParsedFile("BP4D", drafts, frozenset(values), "frames", first_frame, notes=notes)
