"""BP4D: a header of numbers, a frame column, and a column for each AU, with 9 for not coded."""

from collections.abc import Iterator, Sequence

import numpy as np

from annotation.domain.errors import UserError
from annotation.domain.facs import Score
from annotation.formats import cells, frames, lanes
from annotation.formats.account import SKIP, Line
from annotation.formats.drafts import PRESENCE, ParsedFile, Whose
from annotation.formats.source import Source
from annotation.formats.table import Table

NAME = "BP4D"


def recognises(row: Sequence[str], source: Source) -> bool:
    """The first heading is 0 or empty, and the others are rising AU numbers."""
    first, *rest = [cell.strip() for cell in row] or [""]
    filled = [cell for cell in rest if cell]
    heads_frames = cells.frame(first) == 0 if cells.is_whole(first) else not first
    if len(filled) < 2 or not heads_frames or not all(map(cells.is_whole, filled)):
        return False
    numbers = [cells.frame(cell) for cell in filled]
    return numbers[0] > 0 and numbers == sorted(set(numbers))


def read(header: Sequence[str], rows: Iterator[list[str]], number: int, source: Source) -> ParsedFile:
    table = Table(["frame", *header[1:]], rows, number + 1, source)
    values, unused = {}, []
    for index, heading in filter(lambda pair: pair[1], list(enumerate(table.header))[1:]):
        lane, code = table.values(index, lanes.level, np.int8), str(cells.frame(heading))
        if (lane == lanes.UNCODED).all():
            unused.append(code)
            continue
        known = [source.codes.heading_of(Score(code))] * (code in source.codes)
        if source.decide("column", code, [*known, SKIP][0], [*known, SKIP]) not in ("", SKIP):
            values[code] = lane
    if unused:
        source.account.enter(Line("column", f"{len(unused)} columns that hold only 9", SKIP))
    if not values:
        raise UserError("No AU is coded in it: every value is 9.")
    first_frame = source.choices.counting_from(1)
    numbers = frames.frame_numbers(table, 0, first_frame)
    whose, used = Whose.chosen(source.choices, NAME), np.flatnonzero(table.used)
    found = [frames.draft_of(table, numbers, lanes.as_presence(values), used, whose)] if len(used) else []
    return ParsedFile(NAME, found, frozenset(values), "frames", first_frame, needs_clock=False, half=PRESENCE)
