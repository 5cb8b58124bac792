"""Exact inference for 40 phonemes and 7 AUs, on half a minute and, for the networks named, on an hour.

Run: python -m tests.benchmarks.networks [dbn] [ctbn] [ctbn-f]
"""

import sys
from resource import RUSAGE_SELF, getrusage
from time import process_time
from timeit import repeat

import numpy as np
from threadpoolctl import threadpool_limits

from annotation.domain.clock import FrameClock
from models_app.ml.methods.meng2018 import intensities, structure
from models_app.ml.methods.meng2018.bayesian import DynamicNetwork, Evidence, StaticNetwork, learn_tables
from models_app.ml.methods.meng2018.continuous import ContinuousNetwork
from models_app.ml.methods.meng2018.intensities import Path
from models_app.ml.methods.meng2018.recogniser import following_measurement

RATE, PHONEMES, AUS = 60, 40, 7
rng = np.random.default_rng(0)


def speech(clock):
    """Ten phonemes a second, and AUs that each change twice a second, through all 128 combinations."""
    times = np.append(0, np.sort(rng.uniform(0, clock.duration, int(10 * clock.duration))))
    phonemes = Path(times, rng.integers(1, PHONEMES, len(times)).cumsum() % PHONEMES)
    return phonemes, (rng.random((clock.frame_count, AUS)) < 2 / RATE).cumsum(axis=0) % 2


def dynamic(clock, phonemes, targets):
    frames = np.column_stack([phonemes.values[np.searchsorted(phonemes.times, clock.middles) - 1], targets])
    pairs = np.hstack([frames[:-1], frames[1:]])
    links = structure.with_expert_links(np.hstack([np.eye(1 + AUS), np.tri(1 + AUS, k=-1)]) > 0)
    first = StaticNetwork(learn_tables(pairs, structure.without_time(links), PHONEMES))
    network = DynamicNetwork(first, learn_tables(pairs, links, PHONEMES))
    return lambda clip: network.posteriors(
        Evidence(rng.random((clip.frame_count, PHONEMES)), rng.random((clip.frame_count, AUS, 2)))
    )


def continuous(clock, phonemes, targets, factored):
    found = intensities.count(
        [(intensities.au_path(targets, clock.edges, factored), phonemes)], AUS, PHONEMES
    )
    if factored:
        rates = intensities.factored_intensities(found, intensities.factored_links(found))
    else:
        rates = intensities.joint_intensities(found)
    network = ContinuousNetwork(rates, following_measurement())
    return lambda clip: network.posteriors(speech(clip)[0], clip.middles)


def report(name, infer, seconds, tries):
    clip = FrameClock.steady(int(seconds * RATE), RATE)
    took = min(repeat(lambda: infer(clip), timer=process_time, repeat=tries, number=1))
    print(
        f"{name}, {seconds} s: {clip.frame_count / took:,.0f} frames/s, {seconds / took:.0f}x real time",
        flush=True,
    )


if __name__ == "__main__":
    clock = FrameClock.steady(300 * RATE, RATE)
    training = clock, *speech(clock)
    methods = {
        "dbn": dynamic(*training),
        "ctbn": continuous(*training, factored=False),
        "ctbn-f": continuous(*training, factored=True),
    }
    with threadpool_limits(1):
        for name, infer in methods.items():
            report(name, infer, 30, tries=3)
        for name in sys.argv[1:]:
            report(name, methods[name], 3600, tries=1)
    print(f"The process took {getrusage(RUSAGE_SELF).ru_maxrss / 1024:.0f} MB at most")
