"""Learning a continuous-time network's intensities from times and counts of changes (section 3.2.4)."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from models_app.ml.methods.meng2018.chain import affinity, combinations
from models_app.ml.methods.meng2018.structure import best_parents

# Each intensity starts from this much imagined time at the rate found with fewer parents,
PRIOR_SECONDS = 0.1
# and where a phoneme leads from this many imagined changes.
PRIOR_CHANGES = 4
IMAGINED_SECONDS = 0.02
MAX_AU_PARENTS = 2


class Path(NamedTuple):
    """A variable takes `values[i]` at `times[i]`. -1 is unknown, as is all before the first time."""

    times: np.ndarray
    values: np.ndarray


class Statistics(NamedTuple):
    seconds: np.ndarray  # by combination and phoneme
    phoneme_changes: np.ndarray  # by combination, phoneme and next phoneme
    au_changes: np.ndarray  # by combination, phoneme and next combination


class Intensities(NamedTuple):
    """Changes a second. A phoneme's are `counted`, which is sparse, plus `spread * usual * pull`."""

    states: np.ndarray  # the combinations of AUs, as rows of 0 and 1
    start: np.ndarray  # by combination and phoneme
    aus: np.ndarray  # by combination, phoneme and next combination
    counted: np.ndarray  # by combination, phoneme and next phoneme
    spread: np.ndarray  # by combination and phoneme
    usual: np.ndarray  # by phoneme and next phoneme
    pull: np.ndarray  # by combination and next phoneme


def au_path(targets: np.ndarray, edges: np.ndarray, one_at_a_time: bool) -> Path:
    """The combination's number through a clip. It changes at the edge between two frames.

    Separate nodes may not change at once, so with `one_at_a_time` the changes are spread evenly around
    that edge, endings before onsets, which never makes AUs overlap that did not.
    """
    bits = 1 << np.arange(targets.shape[1])[::-1]
    values = np.where((targets >= 0).all(axis=1), targets @ bits, -1)
    events = [(edges[0], values[0])]
    for frame in np.flatnonzero(np.diff(values)) + 1:
        before, after = values[frame - 1], values[frame]
        steps = np.array([after])
        if one_at_a_time and min(before, after) >= 0:
            steps = before + np.cumsum(
                [*-bits[bits & before & ~after > 0], *bits[bits & after & ~before > 0]]
            )
        reach = np.diff(edges[frame - 1 : frame + 2]).min() / 2
        events += zip(edges[frame] + np.linspace(-reach, reach, len(steps) + 2)[1:-1], steps, strict=True)
    return Path(*map(np.array, zip(*events, (edges[-1], -1), strict=True)))


def count(clips: Iterable[tuple[Path, Path]], au_count: int, phoneme_count: int) -> Statistics:
    """From each clip's AU and phoneme paths. At one instant the AUs change first: muscles lead the sound."""
    shape = 2**au_count, phoneme_count
    found = Statistics(np.zeros(shape), np.zeros((*shape, shape[1])), np.zeros((*shape, shape[0])))
    for aus, phonemes in clips:
        times = np.concatenate([aus.times, phonemes.times]).round(6)
        order = times.argsort(kind="stable")
        is_au = order < len(aus.times)
        au = np.append(-1, aus.values)[is_au.cumsum()]
        phoneme = np.append(-1, phonemes.values)[(~is_au).cumsum()]
        now = np.flatnonzero(np.minimum(au, phoneme)[:-1] >= 0)
        np.add.at(found.seconds, (au[now], phoneme[now]), np.diff(times[order])[now])
        for changes, values in ((found.au_changes, au), (found.phoneme_changes, phoneme)):
            moved = now[(values[now + 1] != values[now]) & (values[now + 1] >= 0)]
            np.add.at(changes, (au[moved], phoneme[moved], values[moved + 1]), 1)
    return found


def joint_intensities(found: Statistics) -> Intensities:
    """One node for all AUs. A combination never seen can never be reached, so it is left out."""
    seen = np.flatnonzero(found.seconds.any(axis=1))
    seconds, changes = found.seconds[seen], found.au_changes[seen][:, :, seen]
    pooled = changes.sum(axis=1)
    # Every combination can end, even one seen only as a clip stopped.
    commonest = seconds.sum(axis=1).argmax()
    pooled[:, commonest] += (np.arange(len(seen)) != commonest) & ~pooled.any(axis=1)
    pooled /= seconds.sum(axis=1, keepdims=True) + PRIOR_SECONDS
    prior = pooled[:, None] * affinity(seconds, 1, IMAGINED_SECONDS).T
    return _with_phonemes(found, seen, _rate(changes, seconds[:, :, None], prior))


def factored_links(found: Statistics) -> np.ndarray:
    """`links[au, other]`: the AU parents with the best Bayesian score. Cycles may occur."""
    aus = range(_au_count(found))
    links = np.zeros((len(aus), len(aus)), bool)
    for au in aus:
        links[au, best_parents(partial(_score, found, au), [au], aus, MAX_AU_PARENTS)[1:]] = True
    return links


def factored_intensities(found: Statistics, links: np.ndarray) -> Intensities:
    """A node for each AU, amalgamated into one process over the combinations seen and their parts."""
    every = np.arange(len(found.seconds))
    rates = np.zeros_like(found.au_changes)
    for au, parents in enumerate(links):
        changes, seconds = _family(found, au, [au])
        pull = np.flip(affinity(seconds, au, IMAGINED_SECONDS), au)
        rate = _rate(changes, seconds, _overall_rate(found, au) * pull)
        if parents.any():
            rate = _rate(*_family(found, au, [au, *np.flatnonzero(parents)]), rate)
        shape = (*(2,) * len(links), rates.shape[1])
        rates[every, :, _flipped(found, au)] = np.broadcast_to(rate, shape).reshape(found.seconds.shape)
    seen = np.flatnonzero(found.seconds.any(axis=1))
    kept = np.flatnonzero((every[:, None] & ~seen == 0).any(axis=1))
    return _with_phonemes(found, kept, rates[kept][:, :, kept])


def _rate(changes: np.ndarray, seconds: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """The thesis's N / T, smoothed."""
    return (changes + PRIOR_SECONDS * prior) / (seconds + PRIOR_SECONDS)


def _with_phonemes(found: Statistics, kept: np.ndarray, au_rates: np.ndarray) -> Intensities:
    """Add the phoneme node: how fast it is left and where it leads, given the combination."""
    seconds, changes = found.seconds[kept], found.phoneme_changes[kept]
    others = 1 - np.eye(seconds.shape[1])
    pooled, left = changes.sum(axis=0), changes.sum(axis=2)
    usual = pooled + PRIOR_CHANGES * others / others.sum(axis=1)
    usual /= usual.sum(axis=1, keepdims=True)
    leaving = _rate(left.sum(axis=0), seconds.sum(axis=0), (left.sum() + 1) / seconds.sum())
    share = _rate(left, seconds, leaving) / (left + PRIOR_CHANGES)
    pull = affinity(seconds, 1, IMAGINED_SECONDS)
    spread = share * PRIOR_CHANGES / (pull @ usual.T)
    start = seconds + PRIOR_SECONDS * (seconds.sum(axis=1, keepdims=True) + 1e-3) / seconds.sum()
    states = combinations(_au_count(found))[kept]
    return Intensities(
        states, start / start.sum(), au_rates, share[:, :, None] * changes, spread, usual, pull
    )


def _au_count(found: Statistics) -> int:
    return len(found.seconds).bit_length() - 1


def _flipped(found: Statistics, au: int) -> np.ndarray:
    return np.arange(len(found.seconds)) ^ (len(found.seconds) >> au + 1)


def _family(found: Statistics, au: int, members: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """An AU's changes and seconds, with an axis for each AU and the phoneme, summed over non-members."""
    aus = range(_au_count(found))
    changes = found.au_changes[np.arange(len(found.seconds)), :, _flipped(found, au)]
    both = np.stack([changes, found.seconds]).reshape(2, *(2 for _ in aus), -1)
    return tuple(both.sum(axis=tuple(1 + other for other in aus if other not in members), keepdims=True))


def _overall_rate(found: Statistics, au: int) -> np.ndarray:
    """How fast an AU starts and ends overall. One never seen hardly starts, and soon ends."""
    changes, seconds = (counts.sum(axis=-1, keepdims=True) for counts in _family(found, au, [au]))
    return (changes + 0.1) / (seconds + 0.1)


def _score(found: Statistics, au: int, members: list[int]) -> float:
    """The log marginal likelihood of an AU's changes under a Gamma prior on each intensity."""
    changes, seconds = _family(found, au, members)
    imagined = PRIOR_SECONDS * _overall_rate(found, au)
    before = gammaln(imagined) - imagined * np.log(PRIOR_SECONDS)
    after = gammaln(imagined + changes) - (imagined + changes) * np.log(PRIOR_SECONDS + seconds)
    return float((after - before).sum())
