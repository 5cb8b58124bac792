"""The default model's logistic regression against scikit-learn's: python -m tests.benchmarks.regression"""

import time

import numpy as np
from scipy.special import expit

from models_app.ml.methods.fusion.regression import fit_logistic, weighted_sum
from tests.ml.test_regression import by_scikit_learn, problem

if __name__ == "__main__":
    # The most frames that training reads, the mouth's values, and seven AUs in five fits.
    values, present, counts = problem(60_000, 570, 35)
    started = time.process_time()
    ours = expit(weighted_sum(values, fit_logistic(values, present, counts, 30)))
    between = time.process_time()
    theirs = by_scikit_learn(values, present, counts)
    print(f"Together: {between - started:.1f} s. scikit-learn: {time.process_time() - between:.1f} s.")
    print(f"Largest difference in a probability: {np.abs(ours - theirs).max():.4f}")
