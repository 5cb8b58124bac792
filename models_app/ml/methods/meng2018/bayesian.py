"""Static and dynamic Bayesian networks over a phoneme and some AUs: their tables, and exact inference.

A node's table has an axis for every column of `structure`'s rows, of length 1 unless that column is the
node or a parent. So the shapes are the structure, and tables multiply into a joint by broadcasting.
"""

from collections.abc import Sequence
from functools import cached_property, partial, reduce
from typing import NamedTuple

import numpy as np

from models_app.ml.methods.meng2018.chain import REAL, affinity, blocks_of, combinations, marginals, smooth
from models_app.ml.methods.meng2018.structure import PHONEME

# Keeps a state that has become all but impossible from underflowing to zero.
FLOOR = REAL(1e-20)
IMAGINED_FRAMES = 0.5
# A block that is swept again is cut into lanes this long. It divides a block.
FRAMES_A_LANE = 64


class Evidence(NamedTuple):
    """The likelihood of what was measured, given each hidden value. Ones where nothing was."""

    phonemes: np.ndarray  # frames by phonemes
    aus: np.ndarray  # frames by AUs by (absent, present)

    def of_combinations(self, frames: slice) -> np.ndarray:
        aus = self.aus[frames]
        each = (aus[:, au, states] for au, states in enumerate(combinations(aus.shape[1]).T))
        return reduce(np.multiply, each)


def likelihoods(table: np.ndarray, measured: np.ndarray) -> np.ndarray:
    """From a table of true by measured values. A measurement of -1 is missing, and favours nothing."""
    return np.vstack([table.T, np.ones(len(table))])[measured]


def learn_tables(pairs: np.ndarray, links: np.ndarray, phoneme_count: int) -> list[np.ndarray]:
    sizes = (phoneme_count, *(2,) * (len(links) - 1)) * 2
    return [_learn_table(pairs, sizes, node, parents) for node, parents in enumerate(links)]


def _learn_table(pairs: np.ndarray, sizes: Sequence[int], node: int, parents: np.ndarray) -> np.ndarray:
    """Counts, plus one imagined frame a state, shared out as simpler tables would.

    Sharing them evenly would make a rare AU a coin toss after every phoneme that training lacked.
    """
    width = len(sizes) // 2
    own, family = width + node, {*np.flatnonzero(parents).tolist(), width + node}
    shape = [size if column in family else 1 for column, size in enumerate(sizes)]
    cells = np.ravel_multi_index(tuple(pairs.T), shape, mode="clip")
    counts = np.bincount(cells, minlength=np.prod(shape)).reshape(shape)

    def among(*columns: int) -> np.ndarray:
        return counts.sum(axis=tuple(family - {own, *columns}), keepdims=True)

    def smoothed(found: np.ndarray, prior: np.ndarray | float) -> np.ndarray:
        return (found + sizes[own] * prior) / (found.sum(axis=own, keepdims=True) + sizes[own])

    lasts = node == PHONEME and parents[PHONEME]
    table = _lasting(pairs[:, node] == pairs[:, own], sizes) if lasts else smoothed(among(), 1 / sizes[own])
    table = smoothed(among(node), table)
    other_channel = family & ({*range(1, width)} if node == PHONEME else {width + PHONEME})
    if other_channel:
        table = table * affinity(among(*other_channel), own, IMAGINED_FRAMES)
        table = smoothed(among(node, *other_channel), table / table.sum(axis=own, keepdims=True))
    return smoothed(counts, table) if family - {own, node, *other_channel} else table


def _lasting(stayed: np.ndarray, sizes: Sequence[int]) -> np.ndarray:
    """What to expect of a phoneme never heard: it lasts as long as most, and anything may follow."""
    count, stay = sizes[PHONEME], stayed.sum() / (len(stayed) + 1)
    return (stay * np.eye(count) + (1 - stay) / count).reshape((count, *(1,) * (len(sizes) // 2 - 1)) * 2)


class StaticNetwork:
    def __init__(self, tables: Sequence[np.ndarray]) -> None:
        self.states = combinations(len(tables) - 1)
        self.joint = reduce(np.multiply, tables).reshape(-1, len(self.states)).T

    def posteriors(self, evidence: Evidence) -> np.ndarray:
        """Frames by AUs: the probability that each is present."""
        joints = (
            evidence.phonemes[frames] @ self.joint.T * evidence.of_combinations(frames)
            for frames in blocks_of(len(evidence.phonemes))
        )
        return np.vstack([marginals(joint, self.states) for joint in joints])


class DynamicNetwork:
    """`first` is the static network of the first frame; `tables` lead from each frame to the next."""

    def __init__(self, first: StaticNetwork, tables: Sequence[np.ndarray]) -> None:
        self.first, self.tables = first, tables

    @cached_property
    def _phoneme_step(self) -> np.ndarray:
        """By earlier combination, earlier phoneme and phoneme."""
        combos, phonemes = self.first.joint.shape
        aus = len(self.tables) - 1
        full = np.broadcast_to(self.tables[PHONEME], (phonemes, *(2,) * aus, phonemes, *(1,) * aus))
        return np.ascontiguousarray(full.reshape(phonemes, combos, phonemes).swapaxes(0, 1), REAL)

    @cached_property
    def _au_step(self) -> np.ndarray:
        """By phoneme, earlier combination and combination."""
        combos, phonemes = self.first.joint.shape
        each = (2,) * (len(self.tables) - 1)
        full = np.broadcast_to(reduce(np.multiply, self.tables[1:]), (1, *each, phonemes, *each))
        return np.ascontiguousarray(full.reshape(combos, phonemes, combos).swapaxes(0, 1), REAL)

    def posteriors(self, evidence: Evidence) -> np.ndarray:
        """Frames by AUs: the probability that each is present, given the whole clip."""
        sweeps = partial(self._forward, evidence, {}), partial(self._backward, evidence)
        return smooth(self.first.joint, self.first.states, *sweeps, len(evidence.phonemes))

    def _forward(
        self, evidence: Evidence, entries: dict[int, np.ndarray], message: np.ndarray, frames: slice
    ) -> tuple[np.ndarray, np.ndarray]:
        """`entries` keeps the message that enters each lane, for when its block is swept again."""
        aus, phonemes = _relative(evidence, frames)
        beliefs = aus[:, :, None] * phonemes[:, None]
        if frames.start in entries:
            lanes = range(frames.start, frames.stop, FRAMES_A_LANE)
            return beliefs, self._abreast(beliefs, np.array([entries[first] for first in lanes]))
        for frame, belief in enumerate(beliefs, frames.start):
            if frame % FRAMES_A_LANE == 0:
                entries[frame] = message
            belief *= message + FLOOR
            belief /= belief.sum()
            message = _carry(_carry(belief, self._phoneme_step), self._au_step)
        return beliefs, message

    def _abreast(self, beliefs: np.ndarray, messages: np.ndarray) -> np.ndarray:
        """Sweeps all lanes of `beliefs` at once, in place: products of matrices are the faster by far."""
        for step in range(FRAMES_A_LANE):
            belief = beliefs[step::FRAMES_A_LANE]
            belief *= messages + FLOOR
            belief /= belief.sum(axis=(1, 2), keepdims=True)
            heard = self._phoneme_step.swapaxes(1, 2) @ belief.transpose(1, 2, 0)
            messages = (self._au_step.swapaxes(1, 2) @ heard.swapaxes(0, 1)).T
        return messages[-1]

    def _backward(
        self, evidence: Evidence, message: np.ndarray, frames: slice
    ) -> tuple[np.ndarray, np.ndarray]:
        aus, phonemes = _relative(evidence, frames)
        futures = np.empty((len(aus), *message.shape), REAL)
        steps_back = self._au_step.swapaxes(1, 2), self._phoneme_step.swapaxes(1, 2)
        for frame in reversed(range(len(aus))):
            futures[frame] = message / message.sum() + FLOOR
            seen = futures[frame].T * np.outer(phonemes[frame], aus[frame])
            message = reduce(_carry, steps_back, seen).T
        return futures, message


def _relative(evidence: Evidence, frames: slice) -> list[np.ndarray]:
    """The likelihoods of combinations and of phonemes, scaled so that each frame's best is 1."""
    both = evidence.of_combinations(frames), evidence.phonemes[frames]
    return [(values / values.max(axis=1, keepdims=True)).astype(REAL) for values in both]


def _carry(message: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Each row through its own matrix. The result is transposed, ready for the other variable's step."""
    return (np.ascontiguousarray(message)[:, None] @ steps)[:, 0].T
