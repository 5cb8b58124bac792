"""Forward-backward over a hidden phoneme and a combination of AUs, in bounded memory."""

from collections.abc import Callable

import numpy as np

# Two blocks of 128 x 40 states are held at once: 170 MB.
FRAMES_A_BLOCK = 4096
# Steps are bound by memory traffic, so single precision is three times as fast. It is good to about 1e-7.
REAL = np.float32

Sweep = Callable[[np.ndarray, slice], tuple[np.ndarray, np.ndarray]]
"""Carries a message, combinations by phonemes, across some frames. Gives it at each, and beyond."""


def combinations(au_count: int) -> np.ndarray:
    """Every combination of AUs as a row of 0 and 1; the first AU is the highest bit of the row's number."""
    return np.indices((2,) * au_count).reshape(au_count, -1).T


def affinity(counts: np.ndarray, axis: int, imagined: float) -> np.ndarray:
    """How much more than by chance each value on `axis` met each value of the other axes. 1 when unknown.

    Most pairs of neighbouring phonemes are never seen in training. This tells which AUs to expect there.
    """
    others = tuple(set(range(counts.ndim)) - {axis})
    expected = counts.sum(axis, keepdims=True) * counts.sum(others, keepdims=True) / counts.sum()
    return (counts + imagined) / (expected + imagined)


def blocks_of(frame_count: int) -> list[slice]:
    firsts = range(0, frame_count, FRAMES_A_BLOCK)
    return [slice(first, min(first + FRAMES_A_BLOCK, frame_count)) for first in firsts]


def marginals(weights: np.ndarray, states: np.ndarray) -> np.ndarray:
    """Frames by AUs, from frames by combinations. `states` are the combinations, as rows of 0 and 1."""
    return weights @ states / weights.sum(axis=1, keepdims=True)


def smooth(
    start: np.ndarray, states: np.ndarray, forward: Sweep, backward: Sweep, frame_count: int
) -> np.ndarray:
    """Each AU's posterior at each frame. Only a message a block is kept; the rest is recomputed."""
    blocks = blocks_of(frame_count)
    entries = [start.astype(REAL)]
    for block in blocks[:-1]:
        entries.append(forward(entries[-1], block)[1])
    posterior = np.empty((frame_count, states.shape[1]))
    message = np.ones(start.shape, REAL)
    for entry, block in zip(reversed(entries), reversed(blocks), strict=True):
        future, message = backward(message, block)
        both = np.einsum("tap,tap->ta", forward(entry, block)[0], future, dtype=float)
        posterior[block] = marginals(both, states)
    return posterior
