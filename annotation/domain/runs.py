"""Sets of frames, as arrays with a row for each run: its first frame, and the frame after its last."""

from collections.abc import Sequence

import numpy as np


def runs_of(flags: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def in_any(sets: Sequence[np.ndarray]) -> np.ndarray:
    """The frames in any of these sets, which have none in common. Runs that touch become one."""
    if len(sets) == 1:
        return sets[0]
    edges = np.sort(np.concatenate(sets), axis=None)
    differs = np.diff(edges, prepend=-1, append=-1) != 0
    return edges[differs[:-1] & differs[1:]].reshape(-1, 2)


def in_both(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    first = np.searchsorted(other[:, 1], one[:, 0], "right")
    meetings = np.searchsorted(other[:, 0], one[:, 1]) - first
    mine = np.repeat(np.arange(len(one)), meetings)
    theirs = np.arange(len(mine)) + np.repeat(first - np.cumsum(meetings) + meetings, meetings)
    return np.column_stack(
        [np.maximum(one[mine, 0], other[theirs, 0]), np.minimum(one[mine, 1], other[theirs, 1])]
    )
