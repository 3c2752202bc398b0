"""The tables that any set of experiments gets."""

from collections.abc import Callable

import numpy as np

from oa_rl_core.runs.measures import FINAL_EPISODES, INITIAL_EPISODES
from oa_rl_core.studies.comparisons import (
    Row,
    against_baselines,
    baseline_comparisons,
    transfer_measures,
)
from oa_rl_core.studies.results import NEVER, Results, Trial
from oa_rl_core.studies.statistics import FEWEST_SCENARIOS, TOO_FEW, bootstrap_interval
from oa_rl_core.task.rules import Outcome, percent

Tables = dict[str, list[Row]]

_MEASURES: dict[str, Callable[[Trial], float]] = {
    "initial_pct": lambda t: percent(t.history.outcomes[:INITIAL_EPISODES]),
    "final_pct": lambda t: percent(t.history.outcomes[-FINAL_EPISODES:]),
    "final_collision_pct": lambda t: percent(
        t.history.outcomes[-FINAL_EPISODES:], Outcome.COLLISION
    ),
    "final_timeout_pct": lambda t: percent(t.history.outcomes[-FINAL_EPISODES:], Outcome.TIMEOUT),
    "mean_steps": lambda t: float(t.history.steps.mean()),
    "source_episodes": lambda t: t.source_episodes,
}


def _identity(experiment: Results) -> Row:
    algorithm = experiment.config.algorithm
    return {"actions": experiment.actions, "algorithm": algorithm, "experiment": experiment.name}


def summary_row(experiment: Results) -> Row:
    row, trials = _identity(experiment), experiment.trials.values()
    values = {name: list(map(measure, trials)) for name, measure in _MEASURES.items()}
    row |= {name: float(np.mean(sample)) for name, sample in values.items()}
    row |= {"final_episode": experiment.config.compared_episodes, "scenarios": len(trials)}
    for phase in ("initial", "final"):
        row[f"{phase}_low"], row[f"{phase}_high"] = bootstrap_interval(values[f"{phase}_pct"])
    return row | {key: value for key, value in experiment.changes.items() if key not in row}


def trial_rows(experiment: Results) -> list[Row]:
    return [
        _identity(experiment)
        | {"seed": seed}
        | {name: measure(trial) for name, measure in _MEASURES.items()}
        | {
            "updates": trial.updates or None,
            "source_pct": trial.source_pct,
            "reuse_from": None if trial.reuse_from == NEVER else trial.reuse_from,
        }
        for seed, trial in experiment.trials.items()
    ]


def analyse(results: list[Results], threshold_pct: float) -> Tables:
    return {
        "summary": list(map(summary_row, results)),
        "trials": [row for experiment in results for row in trial_rows(experiment)],
        "comparisons": baseline_comparisons(results),
        "transfer_measures": [
            transfer_measures(a, b, threshold_pct) for a, b in against_baselines(results)
        ],
    }


def too_few_note(tables: Tables) -> str | None:
    """What to tell the reader, if verdicts or intervals have been left out."""
    fewest = min(row["scenarios"] for row in tables["summary"] + tables["comparisons"])
    if fewest >= FEWEST_SCENARIOS:
        return None
    return f"With {fewest}, there are {TOO_FEW}: tests and intervals need {FEWEST_SCENARIOS}."
