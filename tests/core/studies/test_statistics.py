import math

import numpy as np
import pytest
from scipy import stats

from oa_rl_core.config.run import load_config
from oa_rl_core.runs.tables import History
from oa_rl_core.studies.analysis import analyse
from oa_rl_core.studies.comparisons import compare, matched_episodes, transfer_measures
from oa_rl_core.studies.reproduction import add_reproduction, published_summary, published_tables
from oa_rl_core.studies.results import Results, Trial
from oa_rl_core.studies.statistics import (
    bootstrap_interval,
    holm,
    paired_test,
    significant_after_holm,
)

TABLES = published_tables()


def test_all_the_published_figures_are_there():
    assert (len(TABLES), len(published_summary())) == (37, 18)


@pytest.mark.parametrize("table", TABLES, ids=lambda table: table["table"])
def test_the_thesis_s_tables_give_the_recomputed_values_and_its_conclusions(table):
    direction = 1 if table["alternative"] == "a>b" else -1
    test = paired_test(*[table["a"]["values"], table["b"]["values"]][::direction])
    expected = table["recomputed"]
    assert test.test == expected["test"]
    assert test.statistic * (direction if test.test == "t" else 1) == pytest.approx(
        expected["statistic"], abs=1e-4
    )
    assert test.shapiro_w == pytest.approx(expected["shapiro_w"], abs=1e-4)
    assert test.shapiro_p == pytest.approx(expected["shapiro_p"], rel=1e-3)
    assert test.p_one_sided == pytest.approx(expected["p_one_sided"], rel=1e-3)
    assert test.significant == expected["significant"] == table["reported"]["significant"]


@pytest.mark.parametrize(
    ("a", "b", "kind", "p"),
    [
        ([5] * 14, [5] * 14, "none", 1),
        ([0.3] * 6, [0.1 + 0.2] * 6, "none", 1),
        (np.arange(14) + 0.1, np.arange(14), "wilcoxon", 2**-14),
        (np.arange(14), np.arange(14) + 0.1, "wilcoxon", 1),
        ([1] * 13 + [9], [1] * 14, "wilcoxon", 0.5),
        ([3], [1], "wilcoxon", 0.5),
        ([3, 4], [1, 1], "wilcoxon", 0.25),
    ],
)
def test_ties_equal_samples_and_tiny_ones(a, b, kind, p):
    test = paired_test(a, b)
    assert (test.test, test.p_one_sided) == (kind, pytest.approx(p))


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])
    assert holm([]) == []


def test_five_scenarios_are_the_fewest_that_decide():
    answers = [paired_test(np.arange(n) + 50, np.zeros(n)).significant for n in range(1, 6)]
    assert answers == [None, None, None, None, True]


def test_a_correction_that_no_result_could_pass_decides_nothing():
    def all_better(scenarios):
        return paired_test(np.ones(scenarios), np.zeros(scenarios))

    assert significant_after_holm([all_better(5)]) == [True]
    assert significant_after_holm([all_better(8)] * 16) == [None] * 16
    assert significant_after_holm([all_better(9)] * 16) == [True] * 16
    # A t-test has no least p, so it decides either way.
    above, below = paired_test(range(50, 55), [0] * 5), paired_test([0] * 5, range(50, 55))
    assert significant_after_holm([above, below, all_better(5)]) == [True, False, None]


def test_bootstrap_intervals():
    sample = np.random.default_rng(0).normal(50, 10, 200)
    expected = stats.t.interval(0.95, 199, sample.mean(), stats.sem(sample))
    assert (
        bootstrap_interval(sample) == bootstrap_interval(sample) == pytest.approx(expected, abs=0.1)
    )
    assert bootstrap_interval([7] * 5) == (7, 7)
    assert np.isnan([bootstrap_interval(range(n)) for n in range(1, 5)]).all()


def trial(failures, episodes, source_episodes=0):
    goals = np.arange(episodes) >= failures
    history = History(
        np.where(goals, 1, 2), np.ones(episodes), goals & False, np.where(goals, 1.0, -1.0)
    )
    return Trial(history, source_episodes)


def experiment(name, *trials):
    config = load_config(episodes=len(trials[0].history.outcomes))
    return Results(name, config, {}, dict(enumerate(trials)))


@pytest.mark.parametrize(
    ("episodes", "source", "initial", "final"),
    [
        (3900, 900, (100, 1000), (3000, 3900)),
        (7000, 1500, (100, 1600), (5500, 7000)),
        (500, 900, None, None),
    ],
)
def test_a_source_is_charged_as_in_the_thesis(episodes, source, initial, final):
    a, b = trial(0, episodes, source), trial(0, episodes)
    assert matched_episodes(a, b, "initial", plus_episodes=True) == initial
    assert matched_episodes(a, b, "final", plus_episodes=True) == final
    assert matched_episodes(a, b, "initial", plus_episodes=False) == (100, 100)


def test_a_charged_comparison_reads_the_window_that_ends_at_the_facing_episode():
    row = compare(
        experiment("a", trial(10, 2000, 900)), experiment("b", trial(850, 2000)), "initial", True
    )
    assert (row["a_pct"], row["b_pct"], row["difference"]) == (90, 50, 40)


def test_the_five_transfer_measures():
    row = transfer_measures(
        experiment("a", trial(20, 1000, 300)), experiment("b", trial(760, 1000)), 70
    )
    assert (row["jumpstart"], row["asymptote"], row["total_reward"]) == (80, 20, 1480)
    assert row["transfer_ratio"] == 980 / 240
    assert (row["a_to_threshold"], row["a_to_threshold_charged"], row["b_to_threshold"]) == (
        100,
        400,
        830,
    )
    never = transfer_measures(experiment("a", trial(0, 200)), experiment("b", trial(200, 200)), 70)
    assert math.isnan(never["transfer_ratio"])
    assert math.isnan(never["b_to_threshold"])


def test_five_scenarios_give_verdicts_but_too_few_for_every_corrected_answer():
    results = [
        Results(
            f"{actions} {algorithm}",
            load_config(actions=actions, transfer=algorithm, episodes=episodes),
            {},
            dict.fromkeys(range(5), trial(10 if algorithm == "r" else 50, episodes)),
        )
        for (actions, algorithm), row in published_summary().items()
        for episodes in [int(row["final_episode"])]
    ]
    tables = add_reproduction(analyse(results, 70), results)
    assert (tables["verdicts"][0]["verdict"], tables["verdicts"][0]["agreeing"]) == (
        "partly reproduced",
        3,
    )
    assert {row["here_holm"] for row in tables["findings"]} == {None}
