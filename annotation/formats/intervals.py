"""Writing the interval table: a row for each stretch of one AU."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from annotation.domain import facs, packing
from annotation.domain.labels import (
    PRESENT,
    PROVENANCES,
    STATES,
    join_spans,
)
from annotation.formats import cells
from annotation.formats.coded import Exported, Framed
from annotation.formats.csvfile import disarmed, save_harmless

HEADER = (
    *("subject", "clip", "coder", "au", "onset", "offset"),
    *("intensity", "side", "apex", "state", "origin", "provenance", "protocol"),
)
_AU, _ONSET, _OFFSET, _STATE = map(HEADER.index, ("au", "onset", "offset", "state"))


def write_intervals(path: Path, codings: Iterable[Exported], aus: Sequence[str], protocol: str) -> None:
    """Write a clip's primary coding before its others."""
    save_harmless(path, HEADER, (row for coding in codings for row in interval_rows(coding, aus, protocol)))


def rows_with_speech(clip: Framed, aus: Sequence[str], protocol: str) -> Iterator[list[Any]]:
    """An event is during speech when the subject speaks in at least half of its frames."""
    speaking = clip.speaking()
    for _, lane in groupby(interval_rows(clip.coding, aus, protocol), lambda row: row[_AU]):
        rows = list(lane)
        events = iter(join_spans((row[_ONSET], row[_OFFSET]) for row in rows if row[_STATE] == PRESENT))
        last, answer = -1, None
        for row in rows:
            if row[_STATE] == PRESENT and row[_ONSET] > last:
                first, last = next(events)
                unknown, silent, spoken = np.bincount(speaking[first : last + 1] + 1, minlength=3).tolist()
                answer = None if unknown > silent + spoken else "yes" if spoken >= silent else "no"
            yield [*row, answer if row[_STATE] == PRESENT else None]


def interval_rows(coding: Exported, aus: Sequence[str], protocol: str) -> Iterator[list[Any]]:
    whose = [disarmed(name) for name in (coding.subject, coding.clip, coding.coder)]
    for au, lane in coding.lanes(facs.in_order(aus)).items():
        if not len(lane):
            whole = 0, coding.frame_count - 1
            yield [*whose, au, *whole, None, None, None, cells.ABSENT, coding.origin, None, protocol]
        for _, state, intensity, side, provenance, onset, offset, apex in lane.tolist():
            yield [
                *(*whose, au, onset, offset),
                packing.INTENSITY_NAMES[intensity],
                packing.SIDE_NAMES[side],
                None if apex < 0 else apex,
                STATES[state],
                coding.origin,
                PROVENANCES[provenance] if STATES[state] == PRESENT else None,
                protocol,
            ]
