"""CK+ and UNBC-McMaster: a file for each picture, such as `S005_001_00000011_facs.txt`, with a line an AU."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np

from annotation.domain import facs
from annotation.domain.clock import FrameClock
from annotation.domain.errors import UserError
from annotation.domain.facs import Score
from annotation.domain.labels import Labels
from annotation.formats import cells, lanes
from annotation.formats.drafts import Draft, ParsedFile, Picture, Whose
from annotation.formats.source import Source
from annotation.formats.text import read_text

_NAMES = {
    "CK+": re.compile(r"(?i)(.+)_([0-9]{8})_facs\.txt"),
    "UNBC": re.compile(r"(?i)(.*[a-z])([0-9]{3,4})_facs\.txt"),
}
_EYES_CLOSED = "43"  # UNBC scores it 0 or 1


def recognises(source: Source) -> bool:
    return any(pattern.fullmatch(source.name.name) for pattern in _NAMES.values())


def read(path: Path, source: Source) -> ParsedFile | None:
    """None for a file that only has such a name."""
    format, match = next(
        (f, m) for f, pattern in _NAMES.items() if (m := pattern.fullmatch(source.name.name))
    )
    rows = [line.split() for line in read_text(path).splitlines()]
    if not all(cells.is_time(cell) for row in rows for cell in row):
        return None
    if [len(row) for row in rows if row] == [1]:
        raise UserError("it holds one number, as UNBC's PSPI files do. The AUs are in its folder FACS.")
    scores = []
    for number, row in enumerate(rows, 1):
        try:
            scores += [_score(row, format, source)] if row else []
        except UserError as error:
            source.bad_row(number, f"Row {number}: {error}")
    first_frame = source.choices.counting_from(1)
    picture = Picture(match[1], int(match[2]) - first_frame, tuple(scores))
    aus = frozenset(score.au for score in scores)
    return ParsedFile(format, [], aus, "frames", first_frame, needs_clock=False, picture=picture)


def _score(row: list[str], format: str, source: Source) -> Score:
    """An intensity of 0 means that the AU is there, and was not graded."""
    code, grade = (cells.number(cell) for cell in [*row, "0"][:2])
    au = source.codes.score(f"{code:g}").au
    if grade not in range(6):
        raise UserError(f"{grade:g} is not an intensity from 0 to 5.")
    is_graded = grade and (format, au) != ("UNBC", _EYES_CLOSED)
    return Score(au, "", facs.INTENSITIES[int(grade) - 1] if is_graded else "")


def join(files: Iterable[tuple[Source, ParsedFile]]) -> None:
    """Give the first file of each sequence the draft of all. Every AU that any of them names is coded."""
    sequences = defaultdict(list)
    for source, found in files:
        if found.picture:
            sequences[source.name.parent, found.picture.sequence].append((source, found, found.picture))
    aus = frozenset(au for sequence in sequences.values() for _, found, _ in sequence for au in found.aus)
    for (_, name), sequence in sequences.items():
        source, first, _ = sequence[0]
        whose = Whose.chosen(source.choices, first.format)
        pictures = [(source, picture) for source, _, picture in sequence]
        first.aus = aus
        first.drafts = [Draft(whose, partial(_labels, pictures, aus, whose.provenance), hints=(name,))]


def _labels(
    pictures: list[tuple[Source, Picture]], aus: frozenset[str], provenance: str, clock: FrameClock
) -> Labels:
    values = {au: np.full(clock.frame_count, lanes.UNCODED, np.int8) for au in aus}
    for source, (_, frame, scores) in pictures:
        if not 0 <= frame < clock.frame_count:
            source.bad_row(0, f"its frame lies outside the clip, which has {clock.frame_count} frames.")
            continue
        present = {score.au: lanes.value_of(score.intensity) for score in scores}
        for au, lane in values.items():
            lane[frame] = present.get(au, lanes.OFF)
    return lanes.labels_of(clock.frame_count, values, provenance)
