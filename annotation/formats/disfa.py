"""DISFA: a file such as `SN001_au12.txt` for each AU, with `frame,intensity` and frames from 1."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from annotation.domain import facs
from annotation.formats import cells, lanes
from annotation.formats.drafts import ParsedFile, Source, Whose
from annotation.formats.table import Table

NAME = re.compile(r"(?i)(.+)_au([0-9]{1,2})")


def recognises(row: Sequence[str], source: Source) -> bool:
    is_pair = len(row) >= 2 and not "".join(row[2:]).strip() and all(map(cells.is_whole, row[:2]))
    return is_pair and bool(NAME.fullmatch(source.name.stem))


def read(first: Sequence[str], rows: Iterator[list[str]], number: int, source: Source) -> ParsedFile:
    clip, code = NAME.findall(source.name.stem)[0]
    au = facs.parse_score(code).au
    table = Table(["frame", "intensity"], chain([list(first)], rows), number, keep=bool)
    first_frame = source.choices.counting_from(1)
    frames = lanes.frame_numbers(table, 0, first_frame)
    values = {au: table.values(1, lanes.level, np.int8)}
    drafts = lanes.drafts_of(table, frames, values, Whose.chosen(source.choices, coder="DISFA"))
    return ParsedFile("DISFA", drafts, frozenset(values), "frames", first_frame, clip_hint=clip)
