import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from annotation.domain.agreement import statistics
from annotation.domain.agreement.interval import bootstrap_mcc
from annotation.domain.agreement.statistics import defined
from tests.benchmarks.interval_coverage import Lab, coverage


@pytest.mark.parametrize(
    ("counts", "mcc", "f1"),
    [((6, 1, 2, 3), 0.4781, 0.8), ((90, 4, 5, 1), 0.1352, 0.9524), ((0, 10, 10, 980), -0.0101, 0)],
)
def test_worked_tables_come_out_as_printed_and_as_scikit_learn_has_them(counts, mcc, f1):
    first, second = np.repeat([1, 1, 0, 0], counts), np.repeat([1, 0, 1, 0], counts)
    assert statistics.mcc(counts) == pytest.approx(mcc, abs=5e-5)
    assert statistics.f1(counts) == pytest.approx(f1, abs=5e-5)
    assert statistics.mcc(counts) == pytest.approx(metrics.matthews_corrcoef(first, second))
    assert statistics.kappa(counts) == pytest.approx(metrics.cohen_kappa_score(first, second))
    assert statistics.f1(counts) == pytest.approx(metrics.f1_score(first, second))


def test_an_au_that_nobody_marked_is_undefined_and_says_why():
    counts = (0, 0, 0, 1000)
    assert [defined(score(counts)) for score in (statistics.mcc, statistics.kappa, statistics.f1)] == [
        None
    ] * 3
    assert statistics.why_undefined(counts) == "Neither coder marked it."


def test_an_au_that_one_coder_never_marked_has_a_kappa_but_no_mcc():
    counts = (0, 5, 0, 95)
    assert (defined(statistics.mcc(counts)), statistics.kappa(counts)) == (None, 0)
    assert statistics.why_undefined(counts) == "The second coder never marked it."


def test_counts_of_a_billion_frames_do_not_overflow():
    assert statistics.mcc(np.array([6, 1, 2, 3]) * 10**9) == pytest.approx(0.4781, abs=5e-5)


@pytest.mark.parametrize(
    ("ratings", "expected"),
    [
        (
            [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]],
            (0.7148, 0.2898),
        ),
        ([[1, 2], [2, 3], [3, 4], [4, 5]], (1.0, 0.7692)),
    ],
    ids=["Shrout and Fleiss 1979", "constant bias"],
)
def test_icc_reproduces_published_values(ratings, expected):
    assert statistics.icc(statistics.rating_moments(ratings).sum(0)) == pytest.approx(expected, abs=5e-5)


def test_icc_is_undefined_for_ratings_that_never_vary():
    assert np.isnan(statistics.icc(statistics.rating_moments([[3, 3]] * 7).sum(0))).all()


def test_with_plenty_of_data_the_interval_agrees_with_scipys_bootstrap():
    counts = np.random.default_rng(3).integers([20, 0, 0, 200], [90, 40, 40, 900], (200, 4))
    reference = stats.bootstrap(
        (np.arange(200),),
        lambda units: statistics.mcc(counts[units].sum(0)),
        method="percentile",
        n_resamples=4000,
        rng=1,
    )
    assert bootstrap_mcc(counts[:, None], np.array([1000]))[0] == pytest.approx(
        list(reference.confidence_interval), abs=0.003
    )


def test_resamples_of_total_disagreement_pull_the_lower_end_down():
    """Leaving out the one clip that they agree on leaves no MCC, and such resamples were once dropped."""
    counts = np.array([[20, 0, 0, 55]] + [[0, 5, 0, 70]] * 4 + [[0, 0, 0, 75]] * 20)
    low, _ = bootstrap_mcc(counts[:, None], np.array([5]))[0]
    assert low < 0.1 < 0.6 < statistics.mcc(counts.sum(axis=0))


@pytest.mark.parametrize("lab", [Lab(10, 1, 0.05), Lab(30, 0.3, 0.3), Lab(8, 15, 0.3)])
def test_the_interval_covers_the_true_value_in_simulated_studies(lab):
    assert coverage(lab, studies=150).covered >= 0.92
