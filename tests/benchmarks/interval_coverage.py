"""How often the 95% interval of MCC holds the true value: python -m tests.benchmarks.interval_coverage

Subjects differ in how often they show the AU and in how hard it is to see in them. An event is missed by one
of the coders, or marked by both with slightly different ends. The truth is the MCC of very many subjects.
"plain" is the percentile bootstrap without its undefined resamples, on the same studies.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from annotation.domain.agreement.interval import RESAMPLES, bootstrap_mcc
from annotation.domain.agreement.statistics import mcc

FRAMES_A_SUBJECT, FRAMES_AN_EVENT, STUDIES, SEED = 1500, 12, 1000, 2024


class Lab(NamedTuple):
    subjects: int
    events_a_subject: float
    missed: float


class Coverage(NamedTuple):
    """All but `given` are of the studies that got an interval."""

    truth: float
    given: float
    covered: float
    too_high: float
    width: float


def study(random, lab):
    """Each subject's counts, and the number of events."""
    owner = np.repeat(
        np.arange(lab.subjects),
        random.poisson(lab.events_a_subject * random.gamma(1.5, 1 / 1.5, lab.subjects)),
    )
    missed = (
        random.random(len(owner)) < random.beta(8 * lab.missed, 8 * (1 - lab.missed), lab.subjects)[owner]
    )
    length = np.ceil(random.lognormal(np.log(FRAMES_AN_EVENT), 0.7, len(owner)))
    disputed = np.where(missed, length, np.minimum(random.poisson(1.2, len(owner)), length - 1))
    by_first = random.random(len(owner)) < 0.5
    cells = (length - disputed, disputed * by_first, disputed * ~by_first)
    marked = np.column_stack([np.bincount(owner, frames, lab.subjects) for frames in cells])
    return np.column_stack([marked, np.maximum(FRAMES_A_SUBJECT - marked.sum(axis=1), 0)]), len(owner)


def plain_bootstrap(counts, seed):
    weights = np.random.default_rng(seed).multinomial(len(counts), [1 / len(counts)] * len(counts), RESAMPLES)
    return np.nanpercentile(mcc(weights @ counts), [2.5, 97.5])


def coverage(lab, studies=STUDIES, plain=False):
    random = np.random.default_rng(SEED)
    truth = float(
        mcc(study(random, lab._replace(subjects=round(200_000 / lab.events_a_subject)))[0].sum(axis=0))
    )
    bounds = []
    for seed in range(studies):
        counts, events = study(random, lab)
        ours = bootstrap_mcc(counts[:, None], np.array([events]), seed)[0]
        if not np.isnan(ours[0]):
            bounds.append(plain_bootstrap(counts, seed) if plain else ours)
    low, high = np.transpose(bounds)
    covered = (low <= truth) & (truth <= high)
    return Coverage(truth, len(bounds) / studies, covered.mean(), (low > truth).mean(), np.median(high - low))


if __name__ == "__main__":
    print("subjects  events  true MCC  given  covered  too high  width  plain covered")
    for (subjects, events), missed in product(((8, 15), (30, 15), (10, 1), (30, 0.3), (60, 1)), (0.05, 0.3)):
        found, plain = (coverage(Lab(subjects, events, missed), plain=flag) for flag in (False, True))
        print(
            f"{subjects:8} {events:7} {found.truth:9.2f} {found.given:6.0%} {found.covered:8.1%} "
            f"{found.too_high:9.1%} {found.width:6.2f} {plain.covered:14.1%}"
        )
