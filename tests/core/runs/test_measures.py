"""Moving averages and intervals."""

import numpy as np
import pytest
from scipy import stats

from oa_rl_core.runs.measures import describe_score, moving_percent, score, wilson_interval
from oa_rl_core.task.rules import Outcome


def test_moving_averages():
    hits, among = np.array([1, 0, 1, 1, 0], bool), np.array([0, 1, 1, 1, 1], bool)
    np.testing.assert_array_equal(moving_percent(hits, among, 2), [np.nan, 0, 50, 100, 50])


@pytest.mark.parametrize(("count", "total"), [(0, 10), (270, 300), (5, 5)])
def test_intervals_match_scipy(count, total):
    expected = stats.binomtest(count, total).proportion_ci(method="wilson")
    assert wilson_interval(count, total) == pytest.approx(np.multiply(expected, 100))


def test_a_score_s_figures_stand_in_one_column():
    result = score(np.array([Outcome.GOAL] * 4)) | {"spl": 0.912, "mean_least_distance": 0.345}
    assert describe_score(result, ["spl", "mean_least_distance"])[1:] == [
        "goal_pct            100.0  (51.0 to 100.0)",
        "collision_pct         0.0  (0.0 to 49.0)",
        "timeout_pct           0.0  (0.0 to 49.0)",
        "spl                 0.912",
        "mean_least_distance 0.345",
    ]
