"""A file for each AU, with `frame,intensity` and frames from 1: `SN001_au12.txt` or `F001_T1_AU06.csv`."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from annotation.formats import bp4d, cells, frames, lanes
from annotation.formats.drafts import GRADES, ParsedFile, Whose
from annotation.formats.source import Source
from annotation.formats.table import Table

_NAME = re.compile(r"(?i)(.+)_(au[0-9]{1,2})")


def recognises(row: Sequence[str], source: Source) -> bool:
    is_pair = len(row) >= 2 and not "".join(row[2:]).strip() and all(map(cells.is_whole, row[:2]))
    return is_pair and bool(_NAME.fullmatch(source.name.stem))


def read(first: Sequence[str], rows: Iterator[list[str]], number: int, source: Source) -> ParsedFile:
    clip, code = _NAME.findall(source.name.stem)[0]
    au = source.codes.score(code).au
    if re.fullmatch(r"(?i)(2?[FM][0-9]{2,3})_T?[0-9]{1,2}", clip):
        found, coder = ParsedFile("BP4D intensities", half=GRADES), bp4d.NAME
    elif re.fullmatch(r"(?i)SN[0-9]{3}", clip) or (source.name.suffix == ".txt" and code.islower()):
        found, coder = ParsedFile("DISFA"), "DISFA"
    else:
        found, coder = ParsedFile("Frames and intensities of one AU"), ""
    table = Table(["frame", "intensity"], chain([list(first)], rows), number, source)
    found.aus, found.unit, found.needs_clock = frozenset([au]), "frames", False
    found.first_frame = source.choices.counting_from(1)
    numbers = frames.frame_numbers(table, 0, found.first_frame)
    values = {au: table.values(1, lanes.level, np.int8)}
    if len(used := np.flatnonzero(table.used)):
        draft = frames.draft_of(table, numbers, values, used, Whose.chosen(source.choices, coder))
        found.drafts.append(draft._replace(hints=(clip,)))
    return found
