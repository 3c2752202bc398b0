"""The tables of the abstraction study: each measure, the targets, and the paired tests."""

from typing import NamedTuple

import numpy as np

from oa_rl_core.arrays import Doubles
from oa_rl_core.config.study import AbstractionStudy
from oa_rl_core.studies.abstraction.trials import Scenarios
from oa_rl_core.studies.analysis import Tables
from oa_rl_core.studies.comparisons import Row, correct, paired_columns
from oa_rl_core.studies.statistics import FEWEST_SCENARIOS, bootstrap_interval

Samples = dict[str, Doubles]  # By "task.measure": a value for each scenario.


class Question(NamedTuple):
    """Asks whether the measure `a` is above the measure `b`."""

    text: str
    task: str
    a: str
    b: str


# fmt: off
QUESTIONS = [Question(*fields) for fields in (
    ("Do the rules succeed less often than their network?", "pioneer", "network_pct", "rules_pct"),
    ("Does guidance save episodes?", "pioneer", "scratch_episodes", "guided_episodes"),
    ("Does it with the source's episodes charged?",
        "pioneer", "scratch_episodes", "guided_charged_episodes"),
    ("Does it, by the episodes that the learner drives itself?",
        "pioneer", "scratch_episodes", "guided_own_episodes"),
    ("Is the guided learner's own policy better after 100 episodes?",
        "pioneer", "guided_early_policy_pct", "scratch_early_policy_pct"),
    ("Is it at the end?", "pioneer", "guided_last_policy_pct", "scratch_last_policy_pct"),
    ("Does a bad source lower final success?", "pioneer", "scratch_final_pct", "misled_final_pct"),
    ("Does guidance save early steps?", "maze", "scratch_steps", "guided_steps"),
    ("Does it under Boltzmann selection?",
        "maze", "boltzmann_scratch_steps", "boltzmann_guided_steps"),
    ("Does a bad source cost early steps?", "maze", "misled_steps", "scratch_steps"),
    ("Does adaptation help, without the transform?", "maze", "linear_pct", "unadapted_pct"),
    ("Does adaptation help, with the transform?", "maze", "sharpened_pct", "unadapted_pct"),
    ("Does the transform help adaptation?", "maze", "sharpened_pct", "linear_pct"),
    ("Does the common policy arrive from more starts than a single one?",
        "maze", "common_pct", "single_pct"),
    ("Does it from more than the better single one?", "maze", "common_pct", "better_single_pct"),
    ("Does it guide in fewer early steps than a single one?",
        "maze", "guided_steps", "common_steps"),
)]
# fmt: on


def _targets(samples: Samples, study: AbstractionStudy) -> list[Row]:
    def gap(task: str, a: str, b: str) -> Doubles:
        return samples[f"{task}.{a}"] - samples[f"{task}.{b}"]

    def ratio(task: str, unit: str) -> float:
        guided, scratch = (samples[f"{task}.{arm}_{unit}"].mean() for arm in ("guided", "scratch"))
        return float(guided / scratch)

    loss = gap("pioneer", "network_pct", "rules_pct")
    to_threshold = f"episodes to {study.threshold_pct:g}%"
    targets = [
        ("pioneer", "Prototypes, in the largest set", samples["pioneer.prototypes"].max(), 24),
        ("pioneer", "Points that the rules lose, on average", loss.mean(), 3),
        ("pioneer", "Points that the rules lose, in the worst scenario", loss.max(), 3),
        ("pioneer", f"Guided over unguided {to_threshold}", ratio("pioneer", "episodes"), 0.5),
        ("maze", "Prototypes per 100 states, at most", samples["maze.prototypes_pct"].max(), 25),
        ("maze", "Starts that only the table arrives from", samples["maze.starts_lost"].sum(), 0),
        ("maze", "Guided over unguided early steps", ratio("maze", "steps"), 0.5),
    ]
    for task in ("pioneer", "maze"):
        cost = gap(task, "scratch_final_pct", "misled_final_pct").mean()
        share = samples[f"{task}.misled_last_share_pct"].mean()
        targets.append((task, "Points of final success that a bad source costs", cost, 5))
        targets.append((task, "Percent of the last episodes that it drives", share, 5))
    is_decided = len(study.scenarios) >= FEWEST_SCENARIOS
    return [
        {"task": task, "target": text, "value": float(value), "limit": most, "met": met}
        for task, text, value, most in sorted(targets, key=lambda target: target[0], reverse=True)
        for met in [bool(round(value, 9) <= most) if is_decided else None]
    ]


def _comparison(question: Question, samples: Samples) -> Row:
    text, task, a, b = question
    ours, theirs = samples[f"{task}.{a}"], samples[f"{task}.{b}"]
    means = {"a_mean": float(ours.mean()), "b_mean": float(theirs.mean())}
    return {"task": task, "question": text, "a": a, "b": b} | means | paired_columns(ours, theirs)


def _summary_row(name: str, values: Doubles) -> Row:
    (task, measure), (low, high) = name.split("."), bootstrap_interval(values)
    mean = {"mean": float(values.mean()), "low": low, "high": high}
    spread = {"least": float(values.min()), "most": float(values.max())}
    return {"task": task, "measure": measure, **mean, **spread, "scenarios": len(values)}


def analyse_abstraction(study: AbstractionStudy, scenarios: Scenarios) -> Tables:
    samples = {
        f"{task}.{name}": np.array([by_seed[seed].measures[name] for seed in study.scenarios])
        for task, by_seed in scenarios.items()
        for name in by_seed[study.scenarios[0]].measures
    }
    comparisons = [_comparison(question, samples) for question in QUESTIONS]
    correct(comparisons)
    return {
        "summary": [_summary_row(name, values) for name, values in samples.items()],
        "trials": [
            {"seed": seed} | {name: float(values[row]) for name, values in samples.items()}
            for row, seed in enumerate(study.scenarios)
        ],
        "targets": _targets(samples, study),
        "comparisons": comparisons,
    }
