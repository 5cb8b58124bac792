import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from models_app.ml.methods.fusion.regression import fit_logistic, weighted_sum


def problem(frames, width, regressions):
    random = np.random.default_rng(0)
    values = random.normal(size=(frames, width)).astype(np.float32)
    odds = values @ random.normal(size=(width, regressions)) * 2 / width**0.5 - 2
    return values, random.random(odds.shape) < expit(odds), random.random(odds.shape) * 0.1


def by_scikit_learn(values, present, counts):
    """With C of 1 its penalty is the same standard normal prior."""
    fits = (LogisticRegression(tol=1e-6).fit(values, y, w) for y, w in zip(present.T, counts.T, strict=True))
    return np.column_stack([fit.predict_proba(values)[:, 1] for fit in fits])


def test_regressions_fitted_together_agree_with_scikit_learns_one_by_one():
    values, present, counts = problem(2000, 20, 3)
    ours = expit(weighted_sum(values, fit_logistic(values, present, counts, 30)))
    np.testing.assert_allclose(ours, by_scikit_learn(values, present, counts), atol=0.01)
