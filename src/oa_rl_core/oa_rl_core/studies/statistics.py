"""The thesis's test of paired samples, and what it lacks: intervals and a correction."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from oa_rl_core.arrays import Doubles

LEVEL = 0.05
# Wilcoxon's p over n pairs is at least 2^-n, and any sample may turn out to need that test.
FEWEST_SCENARIOS = math.floor(-math.log2(LEVEL)) + 1
TOO_FEW = "too few scenarios to decide"


class PairedTest(NamedTuple):
    test: str  # "t", "wilcoxon", or "none" if all pairs are equal.
    statistic: float  # t, or the lesser of the two sums of ranks.
    p_one_sided: float
    scenarios: int
    shapiro_w: float = math.nan
    shapiro_p: float = math.nan

    @property
    def significant(self) -> bool | None:
        """None if there are too few scenarios to decide."""
        return self.p_one_sided < LEVEL if self.scenarios >= FEWEST_SCENARIOS else None


def paired_test(a: ArrayLike, b: ArrayLike) -> PairedTest:
    """Whether a > b: a t-test if Shapiro-Wilk finds the differences normal, else Wilcoxon's."""
    differences = np.round(np.subtract(a, b, dtype=np.float64), 9)  # So that ties are exact.
    pairs = len(differences)
    if not differences.any():
        return PairedTest("none", math.nan, 1.0, pairs)
    normality = (math.nan, math.nan)
    if pairs >= 3 and np.ptp(differences) > 0:
        w, p = stats.shapiro(differences)
        normality = (float(w), float(p))
    if normality[1] >= LEVEL:
        t = stats.ttest_1samp(differences, 0, alternative="greater")
        return PairedTest("t", float(t.statistic), float(t.pvalue), pairs, *normality)
    unequal = differences[differences != 0]
    ranks = stats.rankdata(np.abs(unequal))
    above = ranks[unequal > 0].sum()
    # SciPy's exact tables hold only without ties, and its permutations take seconds for each test.
    if len(np.unique(ranks)) < len(ranks) <= 14:
        p = np.mean(_sums_of_subsets(ranks) >= above)
    else:
        p = stats.wilcoxon(unequal, alternative="greater").pvalue
    statistic = float(min(above, ranks.sum() - above))
    return PairedTest("wilcoxon", statistic, float(p), pairs, *normality)


def _sums_of_subsets(values: Doubles) -> Doubles:
    sums = np.zeros(1)
    for value in values:
        sums = np.append(sums, sums + value)
    return sums


def bootstrap_interval(values: ArrayLike) -> tuple[float, float]:
    """The 95% percentile interval of the mean, from seeded resamples.

    It is NaN for too few scenarios: resamples never leave their range, so it would be too narrow.
    """
    sample = np.asarray(values, np.float64)
    if len(sample) < FEWEST_SCENARIOS:
        return math.nan, math.nan
    low, high = stats.bootstrap((sample,), np.mean, method="percentile", rng=0).confidence_interval
    return float(low), float(high)


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust p-values so that the chance of any false finding among them stays at the level."""
    order = np.argsort(p_values)
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    return list(map(float, np.minimum(np.maximum.accumulate(scaled), 1)[np.argsort(order)]))


def significant_after_holm(tests: Sequence[PairedTest]) -> list[bool | None]:
    """None for a test that has too few scenarios to pass the correction, whatever they show."""
    p_values = [test.p_one_sided for test in tests]

    def could_pass(index: int, test: PairedTest) -> bool:
        least_p = 0.0 if test.test == "t" else 0.5**test.scenarios
        return holm([*p_values[:index], least_p, *p_values[index + 1 :]])[index] < LEVEL

    return [
        p < LEVEL if test.significant is not None and could_pass(index, test) else None
        for index, (test, p) in enumerate(zip(tests, holm(p_values), strict=True))
    ]
