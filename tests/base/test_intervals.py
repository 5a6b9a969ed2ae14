import numpy as np
import pytest
from scipy import stats

from league_base.intervals import student_margin, wilson_interval


@pytest.mark.parametrize(("won", "count"), [(0, 1), (0, 30), (7, 30), (30, 30), (4999, 5000)])
@pytest.mark.parametrize("confidence", [0.95, 0.99])
def test_wilsons_interval_is_scipys(won, count, confidence):
    expected = stats.binomtest(won, count).proportion_ci(confidence, "wilson")
    assert wilson_interval(won / count, count, confidence) == pytest.approx(expected)


def test_students_interval_is_scipys():
    values = np.random.default_rng(0).normal(size=9)
    low, high = stats.ttest_1samp(values, 0).confidence_interval()
    assert student_margin(stats.sem(values), len(values)) == pytest.approx((high - low) / 2)
