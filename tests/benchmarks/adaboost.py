"""AdaBoost against scikit-learn's on 20,000 x 2,891. Run: python -m tests.benchmarks.adaboost"""

from time import process_time

import numpy as np
from scipy.ndimage import gaussian_filter
from sklearn.ensemble import AdaBoostClassifier
from sklearn.metrics import f1_score
from threadpoolctl import threadpool_limits

from models_app.ml.features.texture import lbp
from models_app.ml.methods.meng2018.boosting import boost

TRAIN, TEST = 20_000, 5_000


def lbp_counts(rng, truth):
    """The LBP histograms of blurred noise, with a faint dark bar where a mouth would open."""
    rows = []
    for chunk in np.array_split(truth, 50):
        faces = 128 + 150 * gaussian_filter(rng.standard_normal((len(chunk), 96, 64), np.float32), (0, 1, 1))
        faces[chunk, 64:70, 14:50] -= 70
        rows.append(lbp(faces.clip(0, 255).astype(np.uint8)))
    return np.vstack(rows)


def real_numbers(rng, truth):
    values = rng.standard_normal((len(truth), 2891), np.float32)
    values[truth, :10] += np.linspace(0.3, 1.2, 10, dtype=np.float32)
    return values


def compare(make, rounds):
    rng = np.random.default_rng(0)
    truth = rng.random(TRAIN + TEST) < 0.3
    values = make(rng, truth)
    start = process_time()
    stumps = boost([values[:TRAIN]], np.where(truth[:TRAIN, None], 1.0, -1.0), rounds)
    middle = process_time()
    theirs = AdaBoostClassifier(n_estimators=rounds, random_state=0).fit(values[:TRAIN], truth[:TRAIN])
    ours_took, theirs_took = middle - start, process_time() - middle
    ours_f1 = f1_score(truth[TRAIN:], stumps.margins(values[TRAIN:])[:, 0] > 0)
    theirs_f1 = f1_score(truth[TRAIN:], theirs.predict(values[TRAIN:]))
    print(
        f"{make.__name__}, {rounds} rounds: {ours_took:.1f} s against {theirs_took:.1f} s "
        f"({theirs_took / ours_took:.0f}x), F1 {ours_f1:.4f} against {theirs_f1:.4f}",
        flush=True,
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        compare(lbp_counts, 50)
        # scikit-learn takes several times as long for a round of these.
        compare(real_numbers, 10)
