"""Compare two experiments, scenario by scenario."""

import math
from collections.abc import Iterable, Iterator
from typing import Any, Literal

import numpy as np

from oa_rl_core.errors import InputError
from oa_rl_core.runs.measures import INITIAL_EPISODES, moving_sum, success_at
from oa_rl_core.studies.results import Results, Trial
from oa_rl_core.studies.statistics import (
    TOO_FEW,
    PairedTest,
    bootstrap_interval,
    holm,
    paired_test,
    significant_after_holm,
)
from oa_rl_core.task.rules import Outcome

Row = dict[str, Any]
Phase = Literal["initial", "final"]
PHASES: tuple[Phase, ...] = ("initial", "final")
_ANSWERS = {True: "yes", False: "not shown", None: TOO_FEW}


def common_seeds(a: str, a_seeds: Iterable[int], b: str, b_seeds: Iterable[int]) -> list[int]:
    if not (seeds := sorted(set(a_seeds) & set(b_seeds))):
        raise InputError(f"{a!r} and {b!r} have no seed in common, so cannot be paired")
    return seeds


def paired_trials(a: Results, b: Results) -> list[tuple[Trial, Trial]]:
    seeds = common_seeds(a.name, a.trials, b.name, b.trials)
    return [(a.trials[seed], b.trials[seed]) for seed in seeds]


def matched_episodes(
    a: Trial, b: Trial, phase: Phase, plus_episodes: bool
) -> tuple[int, int] | None:
    """The episodes at which two trials have had equal experience, if both run that far.

    Charged, a source's episodes count: after a source of 900, episode 100 matches episode 1,000.
    """
    costs = [trial.source_episodes if plus_episodes else 0 for trial in (a, b)]
    end = min(cost + len(trial.history.outcomes) for cost, trial in zip(costs, (a, b), strict=True))
    moment = min(end, max(costs) + INITIAL_EPISODES) if phase == "initial" else end
    return (moment - costs[0], moment - costs[1]) if moment > max(costs) else None


def paired_columns(ours: np.ndarray, theirs: np.ndarray) -> Row:
    """The mean difference with its interval, and the test of whether it is above zero."""
    test, (low, high) = paired_test(ours, theirs), bootstrap_interval(ours - theirs)
    return {
        "difference": float(np.mean(ours - theirs)),
        "difference_low": low,
        "difference_high": high,
        **test._asdict(),
        "significant": test.significant,
    }


def compare_at(a: Results, b: Results, episodes: list[tuple[int, int]]) -> Row:
    """Test whether a's success is above b's, at the given episodes of each pair of trials."""
    successes = [
        [success_at(trial.history.outcomes, at) for trial, at in zip(pair, ats, strict=True)]
        for pair, ats in zip(paired_trials(a, b), episodes, strict=True)
    ]
    ours, theirs = np.array(successes).T
    episode_a, episode_b = np.mean(episodes, axis=0).round().astype(int).tolist()
    return {
        "a": a.name,
        "episode_a": episode_a,
        "b": b.name,
        "episode_b": episode_b,
        "scenarios": len(ours),
        "a_pct": float(ours.mean()),
        "b_pct": float(theirs.mean()),
        **paired_columns(ours, theirs),
    }


def compare(a: Results, b: Results, phase: Phase, plus_episodes: bool) -> Row | None:
    matched = [matched_episodes(*pair, phase, plus_episodes) for pair in paired_trials(a, b)]
    if None in matched:
        return None
    episodes = [at for at in matched if at]
    return {"phase": phase, "charged": plus_episodes} | compare_at(a, b, episodes)


def correct(rows: list[Row]) -> None:
    """Add Holm's correction over all of `rows`, and each row's answer in words."""
    tests = [PairedTest(*(row[name] for name in PairedTest._fields)) for row in rows]
    p_values = holm([test.p_one_sided for test in tests])
    for row, p, significant in zip(rows, p_values, significant_after_holm(tests), strict=True):
        row.update(p_holm=p, significant_holm=significant, answer=_ANSWERS[significant])


def _setting(experiment: Results) -> dict[str, str]:
    return {k: v for k, v in experiment.changes.items() if k not in ("transfer", "replay")}


def against_baselines(results: list[Results]) -> Iterator[tuple[Results, Results]]:
    """Each experiment with the first that differs from it in the algorithm alone.

    Failing that, with the first that has as many actions; or if none has, with the very first.
    """
    for experiment in results[1:]:
        peers = [other for other in results if other.actions == experiment.actions]
        alike = [other for other in peers if _setting(other) == _setting(experiment)]
        for group in (alike, peers if len(peers) > 1 else results):
            if group[0] is not experiment:
                yield experiment, group[0]
                break


def baseline_comparisons(results: list[Results]) -> list[Row]:
    rows: list[Row] = []
    for a, b in against_baselines(results):
        costs_differ = any(x.source_episodes != y.source_episodes for x, y in paired_trials(a, b))
        for plus_episodes in (False, True) if costs_differ else (False,):
            rows += filter(None, [compare(a, b, phase, plus_episodes) for phase in PHASES])
    correct(rows)
    return rows


def episodes_to(trial: Trial, threshold_pct: float) -> float:
    """Return the first episode that ends 100 with that success rate, or infinity if none does."""
    goals = moving_sum(trial.history.outcomes == Outcome.GOAL, INITIAL_EPISODES)
    needed = threshold_pct * INITIAL_EPISODES / 100
    reached = np.flatnonzero(goals[INITIAL_EPISODES - 1 :] >= needed)
    return float(reached[0] + INITIAL_EPISODES) if len(reached) else math.inf


def transfer_measures(a: Results, b: Results, threshold_pct: float) -> Row:
    """Taylor and Stone's five measures of a against b, over the episodes that both have."""
    pairs = paired_trials(a, b)
    length = min(a.config.compared_episodes, b.config.compared_episodes)

    def each(measure: Any) -> np.ndarray:
        """A measure of a's trials, and of b's."""
        return np.array([[measure(trial) for trial in pair] for pair in pairs], np.float64).T

    def gain(measure: Any) -> float:
        return float(np.subtract(*each(measure)).mean())

    # Goals stand in for reward in the ratio, which means nothing once a total is negative.
    goals = each(lambda t: np.sum(t.history.outcomes[:length] == Outcome.GOAL)).sum(axis=1)
    needed = each(lambda t: episodes_to(t, threshold_pct))
    plus_episodes = needed + each(lambda t: t.source_episodes)
    first = min(length, INITIAL_EPISODES)
    row = {
        "a": a.name,
        "b": b.name,
        "jumpstart": gain(lambda t: success_at(t.history.outcomes, first)),
        "asymptote": gain(lambda t: success_at(t.history.outcomes, length)),
        "total_reward": gain(lambda t: t.history.rewards[:length].sum(dtype=np.float64)),
        "transfer_ratio": float(goals[0] / goals[1]) if goals[1] else math.nan,
    }
    for name, episodes in (("to_threshold", needed), ("to_threshold_charged", plus_episodes)):
        for side, median in zip("ab", np.median(episodes, axis=1), strict=True):
            row[f"{side}_{name}"] = float(median) if math.isfinite(median) else math.nan
    return row
