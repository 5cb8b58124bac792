import numpy as np
import pytest
from scipy.stats import ttest_rel

from models_app.ml.paired import holm, paired_test


@pytest.mark.parametrize("count", [2, 7, 40])
def test_the_paired_test_is_scipys(count):
    first, second = np.random.default_rng(count).random((2, count))
    ours, theirs = paired_test((first - second).tolist()), ttest_rel(first, second)
    assert (ours.p, ours.low, ours.high) == pytest.approx((theirs.pvalue, *theirs.confidence_interval()))
    assert (ours.better, ours.worse) == ((first > second).sum(), (first < second).sum())


@pytest.mark.parametrize("differences", [[0.2], [0, 0, 0], [0.1, 0.1]])
def test_differences_that_do_not_vary_have_no_p(differences):
    test = paired_test(differences)
    assert (test.difference, test.p, test.low) == (pytest.approx(differences[0]), None, None)


def test_holms_method_keeps_the_order_and_skips_what_was_not_tested():
    assert holm([0.01, 0.04, None, 0.03, 0.005]) == pytest.approx([0.03, 0.06, None, 0.06, 0.02])
    assert holm([0.7, 0.8]) == [1, 1]
