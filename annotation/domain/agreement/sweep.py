"""Lay two codings over each other, for many clips and AUs at once, without visiting frames.

A lane is one AU of one pair of codings. Every boundary becomes one integer holding its lane, its frame and
the change it makes to a one-byte state. Sorting those and summing the changes gives the stretches in which
neither coding changes.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from annotation.domain import packing
from annotation.domain.clock import FrameClock
from annotation.domain.labels import Labels


class Version(NamedTuple):
    """One coder's labels, as they are stored."""

    packed: bytes | memoryview
    coded: Collection[str]

    @classmethod
    def of(cls, labels: Labels) -> "Version":
        return cls(packing.pack(labels), labels.coded)


class Pair(NamedTuple):
    first: Version
    second: Version
    clock: FrameClock


# What one coder says of a frame, in four bits. MARKED is raised by the intensity or the side.
_OUTSIDE, ABSENT, _NOT_CODED, UNSCORABLE, MARKED = range(5)
_VALUE_OF_STATE = np.array([MARKED, UNSCORABLE, _NOT_CODED], np.uint8)

# What the two say together. The first four are in the order of the statistics' counts.
BOTH, FIRST_ONLY, SECOND_ONLY, NEITHER, LEFT_UNCODED, LEFT_UNSCORABLE, BETWEEN_LANES = range(7)
OUTCOMES = 7


def _outcome(first: int, second: int) -> int:
    for value, outcome in (
        (_OUTSIDE, BETWEEN_LANES),
        (_NOT_CODED, LEFT_UNCODED),
        (UNSCORABLE, LEFT_UNSCORABLE),
    ):
        if value in (first, second):
            return outcome
    return 2 * (first == ABSENT) + (second == ABSENT)


_OUTCOME_OF_STATE = np.array([_outcome(*divmod(state, 16)) for state in range(256)], np.uint8)


@dataclass(frozen=True)
class Stretches:
    """Stretch i runs from `frame[i]` up to `frame[i + 1]`. Each lane ends in one that is BETWEEN_LANES."""

    lane: np.ndarray
    frame: np.ndarray
    state: np.ndarray
    outcome: np.ndarray

    @property
    def first(self) -> np.ndarray:
        return self.state >> 4

    @property
    def second(self) -> np.ndarray:
        return self.state & 15

    def by_outcome(self) -> "Stretches":
        """Neighbours with one outcome joined, whatever their intensities."""
        starts = np.flatnonzero(np.diff(self.outcome, prepend=np.uint8(BETWEEN_LANES)) != 0)
        return Stretches(self.lane[starts], self.frame[starts], self.state[starts], self.outcome[starts])

    def at_boundary(self) -> np.ndarray:
        """Which stretches one coder alone marked, next to a stretch that both marked."""
        both = self.outcome == BOTH
        alone = (self.outcome == FIRST_ONLY) | (self.outcome == SECOND_ONLY)
        return alone & (np.roll(both, 1) | np.roll(both, -1))


def sweep(pairs: Sequence[Pair], aus: Sequence[str], graded_by: str = "intensity") -> Stretches:
    """Lane `p * len(aus) + i` holds `aus[i]` of `pairs[p]`."""
    firsts, first_rest = _boundaries([pair.first for pair in pairs], aus, graded_by, shift=4)
    seconds, second_rest = _boundaries([pair.second for pair in pairs], aus, graded_by, shift=0)
    lanes = np.arange(len(pairs) * len(aus))
    lengths = np.repeat([pair.clock.frame_count for pair in pairs], len(aus))
    rest = first_rest + second_rest
    keys = np.concatenate([*firsts, *seconds, _keys(lanes, 0, rest), _keys(lanes, lengths, -rest)])
    keys.sort()
    states = np.cumsum(keys.astype(np.uint8), dtype=np.uint8)
    keys >>= 8
    settled = np.flatnonzero(np.append(keys[1:] != keys[:-1], True))
    places, states = keys[settled], states[settled]
    return Stretches(places >> 32, places & 0xFFFFFFFF, states, _OUTCOME_OF_STATE.take(states))


def _keys(lanes: np.ndarray, frames: np.ndarray | int, changes: np.ndarray) -> np.ndarray:
    return (lanes << 32 | frames) << 8 | changes


def _boundaries(
    versions: list[Version], aus: Sequence[str], graded_by: str, shift: int
) -> tuple[list[np.ndarray], np.ndarray]:
    """One coder's keys, and the value of each lane outside its intervals. Bytes wrap round on purpose."""

    @cache
    def resting(coded: tuple[str, ...]) -> bytes:
        return bytes(ABSENT if au in coded else _NOT_CODED for au in aus)

    rest = np.frombuffer(b"".join(resting(tuple(version.coded)) for version in versions), np.uint8) << shift
    rows, sizes, columns = packing.joined([version.packed for version in versions], aus)
    lanes = np.repeat(np.arange(len(versions)) * len(aus), sizes) + columns
    if not (compared := columns >= 0).all():
        rows, lanes = rows[compared], lanes[compared]
    values = _VALUE_OF_STATE.take(rows["state"])
    values += rows[graded_by] * (values == MARKED)
    changes = (values << shift) - rest[lanes]
    return [_keys(lanes, rows["onset"], changes), _keys(lanes, rows["offset"] + 1, -changes)], rest
