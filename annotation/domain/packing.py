"""Labels as one array of fixed-size rows, so that reports and exports read millions of events at once.

These bytes are stored. The layout and the order of STATES, PROVENANCES and SIDES must not change.
"""

from collections.abc import Iterable

import numpy as np

from annotation.domain import facs
from annotation.domain.labels import PROVENANCES, STATES, Interval, Labels

ROW = np.dtype(
    [
        ("au", "u1"),  # see au_number
        ("state", "u1"),  # index in STATES
        ("intensity", "u1"),  # 0 for none, then 1 to 5
        ("side", "u1"),  # 0 for none, then by facs.SIDES
        ("provenance", "u1"),  # index in PROVENANCES
        ("onset", "<i4"),
        ("offset", "<i4"),
        ("apex", "<i4"),  # -1 for none
    ]
)
INTENSITY_NAMES = ("", *facs.INTENSITIES)
SIDE_NAMES = ("", *facs.SIDES)


def au_number(code: str) -> int:
    """The code's number, plus 100 for a movement code."""
    return int(code[1:]) + 100 if code.startswith("M") else int(code)


AU_CODES = {au_number(code): code for code in facs.CODES}


def pack(labels: Labels) -> bytes:
    """Rows in the order of AU number, then onset."""
    values = [
        (
            au_number(i.au),
            STATES.index(i.state),
            INTENSITY_NAMES.index(i.intensity),
            SIDE_NAMES.index(i.side),
            PROVENANCES.index(i.provenance),
            i.onset,
            i.offset,
            -1 if i.apex is None else i.apex,
        )
        for i in labels.intervals
    ]
    return np.array(sorted(values, key=lambda row: row[0]), ROW).tobytes()


def rows(packed: bytes | memoryview) -> np.ndarray:
    return np.frombuffer(packed, ROW)


def unpack(packed: bytes | memoryview, frame_count: int, coded: Iterable[str]) -> Labels:
    intervals = tuple(
        Interval(
            AU_CODES[au],
            onset,
            offset,
            STATES[state],
            INTENSITY_NAMES[intensity],
            SIDE_NAMES[side],
            None if apex < 0 else apex,
            PROVENANCES[provenance],
        )
        for au, state, intensity, side, provenance, onset, offset, apex in rows(packed).tolist()
    )
    return Labels(frame_count, intervals, frozenset(coded))
