"""py-feat's output: a probability for each AU, empty where no face was found. Frames count from 0."""

from collections.abc import Iterator, Sequence
from pathlib import PureWindowsPath

import numpy as np

from annotation.domain.errors import UserError
from annotation.formats import cells, lanes
from annotation.formats.drafts import ParsedFile, Source, Whose
from annotation.formats.table import Table, column_name


def recognises(row: Sequence[str], source: Source) -> bool:
    return "facerectx" in map(column_name, row)


def read(header: Sequence[str], rows: Iterator[list[str]], number: int, source: Source) -> ParsedFile:
    choices = source.choices
    table = Table(header, rows, number + 1, keep=_wanted)
    threshold = 0.5 if choices.threshold is None else choices.threshold

    def value(text: str) -> int:
        if cells.is_missing(text):
            return lanes.UNCODED
        return lanes.ON if cells.number(text) >= threshold else lanes.OFF

    named = {index: score for index, cell in enumerate(table.header) if (score := cells.code_in(cell))}
    values = {score.au: table.values(index, value, np.int8) for index, score in named.items()}
    # Windows paths know both kinds of slash.
    videos = set(table.distinct(table.find("input"), lambda text: PureWindowsPath(text).stem))
    if len(videos) > 1:
        raise UserError("Its column “input” names several videos. Save one table for each.")
    first_frame = choices.counting_from(0)
    frames = lanes.frame_numbers(table, table.find("frame"), first_frame)
    drafts = lanes.drafts_of(table, frames, values, Whose.chosen(choices, "py-feat", cells.SUGGESTION))
    hint = min(videos, default="")
    return ParsedFile("py-feat", drafts, frozenset(values), "frames", first_frame, threshold, clip_hint=hint)


def _wanted(cell: str) -> bool:
    return column_name(cell) in ("frame", "input", *Whose._fields) or bool(cells.code_in(cell))
