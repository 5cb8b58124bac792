"""Does the model learn faster from clips that it picks? python -m tests.benchmarks.queue_order STUDY

For each held-out subject of a coded study in FACSLAB_HOME, the other subjects' clips are "coded" a few at a
time, in each order, from the same two random clips. To keep hundreds of fits quick, only the expert that has
every channel is fitted, with one threshold.
"""

import sys

import numpy as np
from scipy.special import expit

from models_app.ml.methods.fusion.decoding import THRESHOLDS
from models_app.ml.methods.fusion.design import Encoder
from models_app.ml.methods.fusion.experts import experts_for, fit_weights
from models_app.ml.methods.fusion.model import MAX_FRAMES
from models_app.ml.methods.fusion.regression import weighted_sum
from models_app.ml.methods.fusion.sample import draw_sample
from tests.benchmarks.default_model import study_examples

SIZES, SEEDS = (2, 4, 8, 12, 16), range(5)


def at_random(odds, owners, random):
    return random.random(owners.max() + 1)


def by_doubt(odds, owners, random):
    return np.bincount(owners, (expit(odds) * expit(-odds)).sum(axis=1)) / np.bincount(owners)


def by_rare_aus(odds, owners, random):
    chances = expit(odds)
    return np.bincount(owners, (chances / chances.mean(axis=0)).sum(axis=1)) / np.bincount(owners)


def main(name):
    examples, aus = study_examples(name)
    subjects = np.array([example.recording.subject for example in examples])
    sample, channels = draw_sample(examples, aus, 0, MAX_FRAMES), experts_for("25")[0].channels
    values = Encoder.fitted(channels, sample.selections).encode(sample.selections).joined(channels)
    frame_subjects = subjects[sample.owners]
    targets = sample.targets[:, [len(set(frame_subjects[column > 0])) >= 3 for column in sample.targets.T]]

    def curve(priority, seed):
        suggested = np.zeros((len(SIZES), *targets.shape), bool)
        for number, subject in enumerate(np.unique(subjects)):
            random, pool = np.random.default_rng([seed, number]), np.flatnonzero(subjects != subject)
            coded, wanted = [], random.random(len(subjects))
            for step, size in enumerate(SIZES):
                coded += sorted(set(pool) - set(coded), key=lambda clip: -wanted[clip])[: size - len(coded)]
                rows = np.isin(sample.owners, coded)
                odds = weighted_sum(values, fit_weights(values[rows], targets[rows], sample.seconds[rows]))
                odds -= THRESHOLDS.mean()
                suggested[step, frame_subjects == subject] = odds[frame_subjects == subject] > 0
                wanted = priority(odds, sample.owners, random)
        hits, present = (suggested & (targets > 0)).sum(axis=1), (targets > 0).sum(axis=0)
        return (2 * hits / ((suggested & (targets >= 0)).sum(axis=1) + present)).mean(axis=1)

    print(f"{'mean F1, by clips coded':24}", *(f"{size:14}" for size in SIZES))
    baseline = np.array([curve(at_random, seed) for seed in SEEDS])
    print(f"{'at_random':24}", *(f"{value:14.3f}" for value in baseline.mean(axis=0)))
    for priority in (by_doubt, by_rare_aus):
        gains = np.array([curve(priority, seed) for seed in SEEDS]) - baseline
        errors = gains.std(axis=0, ddof=1) / len(SEEDS) ** 0.5
        cells = (f"{gain:+.3f} ± {error:.3f}" for gain, error in zip(gains.mean(axis=0), errors, strict=True))
        print(f"{priority.__name__:24}", *cells)


if __name__ == "__main__":
    main(sys.argv[1])
