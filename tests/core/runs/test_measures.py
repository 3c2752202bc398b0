"""Moving averages and intervals."""

import numpy as np
import pytest
from scipy import stats

from oa_rl_core.runs.measures import moving_percent, wilson_interval


def test_moving_averages():
    hits, among = np.array([1, 0, 1, 1, 0], bool), np.array([0, 1, 1, 1, 1], bool)
    np.testing.assert_array_equal(moving_percent(hits, among, 2), [np.nan, 0, 50, 100, 50])


@pytest.mark.parametrize(("count", "total"), [(0, 10), (270, 300), (5, 5)])
def test_intervals_match_scipy(count, total):
    expected = stats.binomtest(count, total).proportion_ci(method="wilson")
    assert wilson_interval(count, total) == pytest.approx(np.multiply(expected, 100))
