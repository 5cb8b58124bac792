import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier
from sklearn.metrics import f1_score

from models_app.ml.methods.meng2018 import boosting
from models_app.ml.methods.meng2018.boosting import balanced, boost, select_features


def counts(frames=1500):
    rng = np.random.default_rng(0)
    truth = (rng.random((frames, 2)) < (0.4, 0.1)).astype(np.int8)
    means = np.full((frames, 40), 4.0)
    means[:, :10] += 1.5 * truth[:, :1]
    means[:, 30:] += 2.5 * truth[:, 1:]
    return rng.poisson(means).astype(np.uint8), truth


def test_on_counts_each_problem_gets_the_stumps_of_scikit_learn(monkeypatch):
    monkeypatch.setattr(boosting, "VALUES_A_BLOCK", 10_000)
    values, truth = counts()
    weights = balanced(truth)
    stumps = boost([values[:, :25], values[:, 25:]], weights, 20)
    for au in range(2):
        theirs = AdaBoostClassifier(n_estimators=20).fit(values, truth[:, au], np.abs(weights[:, au]))
        assert stumps.features[:, au].tolist() == [stump.tree_.feature[0] for stump in theirs]
        assert 2 * np.abs(stumps.above[:, au]) == pytest.approx(theirs.estimator_weights_)
        assert (stumps.margins(values)[:, au] > 0).tolist() == theirs.predict(values).tolist()


def test_on_real_numbers_cut_at_quantiles_f1_is_within_a_hundredth_of_scikit_learns():
    rng = np.random.default_rng(0)
    truth = rng.random(12_000) < 0.3
    values = rng.standard_normal((12_000, 8)) + truth[:, None]
    ours = (
        boost([values[:3000]], np.where(truth[:3000, None], 1.0, -1.0), 50).margins(values[3000:])[:, 0] > 0
    )
    theirs = AdaBoostClassifier().fit(values[:3000], truth[:3000]).predict(values[3000:])
    assert f1_score(truth[3000:], ours) == pytest.approx(f1_score(truth[3000:], theirs), abs=0.01)


def test_scaling_joined_features_to_0_1_changes_no_margin():
    values, truth = counts()
    sound = np.random.default_rng(1).normal(20 * truth, 30)
    scaled = [(part - part.min(axis=0)) / np.ptp(part, axis=0) for part in (values, sound)]
    plain, unit = (
        boost(parts, balanced(truth), 20).margins(np.hstack(parts)) for parts in ([values, sound], scaled)
    )
    assert plain == pytest.approx(unit)


def test_frames_that_were_not_scored_teach_nothing():
    values, truth = counts()
    masked = np.where(np.arange(len(truth))[:, None] < 1000, truth, -1)
    with_them, without = (
        boost([values], balanced(masked), 10),
        boost([values[:1000]], balanced(truth[:1000]), 10),
    )
    assert with_them.margins(values[:1000]) == pytest.approx(without.margins(values[:1000]))


def test_an_au_never_present_is_absent_and_one_never_scored_is_unknown():
    values, _ = counts(100)
    margins = boost([values], balanced(np.tile([0, -1], (100, 1))), 5).margins(values)
    assert (margins[:, 0] < 0).all()
    assert np.isnan(margins[:, 1]).all()


def test_a_stump_abstains_on_a_missing_feature():
    stumps = boosting.Stumps(
        np.array([[0], [1]]), np.zeros((2, 1)), np.array([[-5], [-1]]), np.array([[5], [1]])
    )
    margins = stumps.margins(np.array([[-1, 1], [np.nan, 1], [np.nan, np.nan]]))
    np.testing.assert_array_equal(margins[:, 0], [-4, 1, np.nan])


def test_selection_gives_distinct_features_that_tell_the_classes_apart():
    values, truth = counts()
    first, second = select_features(values, balanced(truth), 6, 2, seed=0).T
    assert len(set(first)) == len(set(second)) == 6
    assert first.max() < 10
    assert second.min() >= 30
