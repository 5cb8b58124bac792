"""Labels as one array of fixed-size rows, so that reports and exports read millions of events at once.

These bytes are stored. The layout and the order of STATES, PROVENANCES and SIDES must not change.

A snapshot of FACS codes is just its rows. One that holds a study's own code starts with the byte 255, its
codes in UTF-8 with spaces between them, and a zero byte; the `au` of a row is then a place in that list.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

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
# Only in memory, where it has room for the number of any code. numpy joins it with ROW.
_WIDE_ROW = np.dtype([("au", "<i8"), *ROW.descr[1:]])
INTENSITY_NAMES = ("", *facs.INTENSITIES)
SIDE_NAMES = ("", *facs.SIDES)
_NAMED = b"\xff"

Packed = bytes | memoryview

# A code's number, plus 100 for a movement code.
_FACS_NUMBERS = {code: int(code.lstrip("M")) + 100 * code.startswith("M") for code in facs.CODES}
AU_CODES = {number: code for code, number in _FACS_NUMBERS.items()}
"""The code of every number that `au_number` or `rows` has given."""


def au_number(code: str) -> int:
    """What stands for the code in `rows`. A study's own has a digest, which is the same everywhere."""
    if code in _FACS_NUMBERS:
        return _FACS_NUMBERS[code]
    number = 256 + int.from_bytes(blake2b(code.encode(), digest_size=7).digest(), "little")
    AU_CODES[number] = code
    return number


def pack(labels: Labels) -> bytes:
    """Rows in the order of their `au`, then onset."""
    header, numbers = _numbering({i.au for i in labels.intervals})
    values = [
        (
            numbers[i.au],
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
    return header + np.array(sorted(values, key=lambda row: row[0]), ROW).tobytes()


def _numbering(codes: set[str]) -> tuple[bytes, dict[str, int]]:
    if codes <= _FACS_NUMBERS.keys():
        return b"", _FACS_NUMBERS
    named = sorted(codes)
    return _NAMED + " ".join(named).encode() + b"\0", {code: n for n, code in enumerate(named)}


def _split(packed: Packed) -> tuple[bytes, Packed]:
    """The list of codes, which may be empty, and the rows."""
    if packed[:1] != _NAMED:
        return b"", packed
    names, _, body = bytes(packed)[1:].partition(b"\0")
    return names, body


@lru_cache(4096)
def _numbers(names: bytes) -> np.ndarray:
    return np.array([au_number(code) for code in names.decode().split(" ")])


def rows(packed: Packed) -> np.ndarray:
    """One snapshot's rows, whose `au` is the `au_number`. To read many, use `joined`."""
    names, body = _split(packed)
    if not names:
        return np.frombuffer(body, ROW)
    wide = np.frombuffer(body, ROW).astype(_WIDE_ROW)
    wide["au"] = _numbers(names)[wide["au"]]
    return wide


def repack(read: np.ndarray) -> bytes:
    """The opposite of `rows`."""
    return read.tobytes() if read.dtype == ROW else pack(_labels(read, read["offset"].max() + 1, ()))


class Joined(NamedTuple):
    rows: np.ndarray
    sizes: list[int]
    """How many rows each snapshot has."""
    columns: np.ndarray
    """For each row, the place of its code among those asked for, or -1. Its own `au` means nothing."""


def joined(snapshots: Sequence[Packed], aus: Sequence[str]) -> Joined:
    """The rows of many snapshots, one after the other."""
    is_plain = not any(packed[0] == _NAMED[0] for packed in snapshots if packed)
    names, bodies = ((b"",), snapshots) if is_plain else zip(*map(_split, snapshots), strict=True)
    found = np.frombuffer(b"".join(bodies), ROW)
    sizes = (np.fromiter(map(len, bodies), int) // ROW.itemsize).tolist()
    places = {au: n for n, au in enumerate(aus)}
    starts = {listed: 256 * n for n, listed in enumerate(set(names))}
    column_of = np.full(256 * len(starts), -1)
    for listed, start in starts.items():
        for code, number in _numbering(set(listed.decode().split()))[1].items():
            column_of[start + number] = places.get(code, -1)
    if len(starts) == 1:
        return Joined(found, sizes, column_of.take(found["au"]))
    shift = np.repeat([starts[listed] for listed in names], sizes)
    return Joined(found, sizes, column_of.take(shift + found["au"]))


def unpack(packed: Packed, frame_count: int, coded: Iterable[str]) -> Labels:
    return _labels(rows(packed), frame_count, coded)


def _labels(read: np.ndarray, frame_count: int, coded: Iterable[str]) -> Labels:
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
        for au, state, intensity, side, provenance, onset, offset, apex in read.tolist()
    )
    return Labels(frame_count, intervals, frozenset(coded))
