"""Exact inference in a continuous-time network whose measured phoneme is observed (section 3.2.6).

While the measurement holds still, the hidden process runs on, discounted by how fast each hidden
phoneme would have changed it. When it changes, each is weighed by the intensity of that change.
Uniformisation gives the matrix exponential as a Poisson mixture of sparse steps.
"""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import gammaln, xlogy

from models_app.ml.methods.meng2018.chain import REAL, smooth
from models_app.ml.methods.meng2018.intensities import Intensities, Path

# A longer stretch is cut, which bounds the terms held at once.
MAX_EXPECTED_STEPS = 100
NEGLIGIBLE = 1e-8


class Measurement(NamedTuple):
    intensities: np.ndarray  # by hidden phoneme, measured phoneme and next measured phoneme
    table: np.ndarray  # hidden by measured, for the moment at which a measurement becomes known

    def weights(self, before: int, after: int) -> np.ndarray:
        """What the measurement going from `before` to `after` says of each hidden phoneme. -1 is unknown."""
        if after in (before, -1):
            return np.ones(len(self.table))
        return self.table[:, after] if before == -1 else self.intensities[:, before, after]


class _Stretch(NamedTuple):
    """Time in which the measurement stays `measured`. `moments` count from its start; the last is its end."""

    before: int
    measured: int
    frames: slice
    moments: np.ndarray


class ContinuousNetwork:
    def __init__(self, rates: Intensities, measurement: Measurement) -> None:
        self.rates, self.measurement = rates, measurement
        leaving = (
            rates.aus.sum(axis=2) + rates.counted.sum(axis=2) + rates.spread * (rates.pull @ rates.usual.T)
        )
        # The last row, which -1 finds, is for an unknown measurement.
        discounts = np.vstack([measurement.intensities.sum(axis=2).T, np.zeros(leaving.shape[1])])
        self.pace = float(leaving.max() + discounts.max())
        self._stays = (1 - (leaving + discounts[:, None]) / self.pace).astype(REAL, order="C")
        self._back = (_moves(rates) / self.pace).astype(REAL)
        self._on = self._back.T.tocsr()
        self._factors = [
            factor.astype(REAL) for factor in (rates.spread, rates.usual / self.pace, rates.pull)
        ]

    def posteriors(self, measured: Path, times: np.ndarray) -> np.ndarray:
        """Each AU's probability at each of the rising `times`, given the path between the first and last."""
        sweeps = partial(self._forward, measured, times), partial(self._backward, measured, times)
        return smooth(self.rates.start, self.rates.states, *sweeps, len(times))

    def _forward(
        self, path: Path, times: np.ndarray, message: np.ndarray, frames: slice
    ) -> tuple[np.ndarray, np.ndarray]:
        beliefs = np.empty((frames.stop - frames.start, *message.shape), REAL)
        for before, measured, inside, moments in self._stretches(path, times, frames):
            carried = self._evolve(
                message * self.measurement.weights(before, measured), measured, moments, True
            )
            beliefs[inside], message = carried[:-1], carried[-1]
        return beliefs, message

    def _backward(
        self, path: Path, times: np.ndarray, message: np.ndarray, frames: slice
    ) -> tuple[np.ndarray, np.ndarray]:
        futures = np.empty((frames.stop - frames.start, *message.shape), REAL)
        for before, measured, inside, moments in reversed(list(self._stretches(path, times, frames))):
            carried = self._evolve(message, measured, moments[-1] - np.append(moments[:-1], 0), False)
            futures[inside], message = carried[:-1], carried[-1] * self.measurement.weights(before, measured)
        return futures, message

    def _stretches(self, path: Path, times: np.ndarray, frames: slice) -> Iterator[_Stretch]:
        """From the first of these frames to the first of the next block, or to the clip's last frame."""
        wanted, end = times[frames], times[min(frames.stop, len(times) - 1)]
        changes = path.times[slice(*np.searchsorted(path.times, [wanted[0], end]))]
        regular = np.arange(wanted[0], end, MAX_EXPECTED_STEPS / self.pace)
        starts = np.unique([wanted[0], *regular, *changes])
        values = np.append(-1, path.values)
        befores, measureds = (values[np.searchsorted(path.times, starts, side)] for side in ("left", "right"))
        if frames.start == 0:
            befores[0] = -1
        firsts = np.append(np.searchsorted(wanted, starts), len(wanted))
        for index, stop in enumerate([*starts[1:], end]):
            inside = slice(firsts[index], firsts[index + 1])
            moments = np.append(wanted[inside], stop) - starts[index]
            yield _Stretch(befores[index], measureds[index], inside, moments)

    def _evolve(self, message: np.ndarray, measured: int, seconds: np.ndarray, onward: bool) -> np.ndarray:
        """The message after each of `seconds`, of which the last is the longest."""
        weights = _poisson(seconds * self.pace).astype(REAL)
        terms = np.empty((weights.shape[1], *message.shape), REAL)
        terms[0] = message / message.sum()
        moves, (leave, between, enter) = self._on, self._factors
        if not onward:
            moves, leave, between, enter = self._back, enter, between.T, leave
        for term, following in pairwise(terms):
            np.multiply(term, self._stays[measured], out=following)
            following += (moves @ term.ravel()).reshape(term.shape)
            following += (term * leave) @ between * enter
        return np.tensordot(weights, terms, 1)


def _moves(rates: Intensities) -> sparse.csr_array:
    """The sparse changes from each state to each other, with states numbered as `start` is laid out."""
    numbers = np.arange(rates.start.size, dtype=np.int32).reshape(rates.start.shape)
    combination, phoneme, later = np.nonzero(rates.aus)
    ends = numbers[combination, phoneme], numbers[later, phoneme]
    aus = sparse.csr_array((rates.aus[combination, phoneme, later], ends), shape=(numbers.size,) * 2)
    return aus + sparse.block_diag([sparse.csr_array(changes) for changes in rates.counted], "csr")


def _poisson(means: np.ndarray) -> np.ndarray:
    """A row of probabilities for each mean, as far as they matter for the last and largest."""
    steps = np.arange(int(means[-1] + 8 * np.sqrt(means[-1])) + 12)
    weights = np.exp(xlogy(steps, means[:, None]) - means[:, None] - gammaln(steps + 1))
    return weights[:, : np.flatnonzero(weights[-1] > NEGLIGIBLE)[-1] + 1]
