"""The measures of a run and of an evaluation."""

import json
import math
from collections.abc import Iterable
from statistics import NormalDist
from typing import Any

import numpy as np

from oa_rl_core.arrays import Doubles
from oa_rl_core.runs.folder import RunFolder
from oa_rl_core.runs.tables import read_history
from oa_rl_core.task.rules import ENDINGS, Outcome, percent

INITIAL_EPISODES = 100
FINAL_EPISODES = 300


def success_at(outcomes: np.ndarray, episode: int) -> float:
    """The thesis's performance at an episode: success over the 300 up to it, or all if fewer."""
    return percent(outcomes[max(0, episode - FINAL_EPISODES) : episode])


def moving_sum(values: np.ndarray, window: int) -> Doubles:
    """The sum of the `window` values up to each one, or of as many as there are."""
    totals = np.cumsum(values, axis=-1, dtype=np.float64)
    totals[..., window:] = totals[..., window:] - totals[..., :-window]
    return totals


def moving_percent(hits: np.ndarray, among: np.ndarray, window: int) -> Doubles:
    """The share of the `among` episodes in each window that are `hits`; NaN if there are none."""
    with np.errstate(invalid="ignore"):
        return 100 * moving_sum(hits & among, window) / moving_sum(among, window)


def _read_greedy_score(folder: RunFolder) -> Any:
    return json.loads(folder.greedy_score.read_bytes()) if folder.greedy_score.exists() else None


def summarise(folder: RunFolder) -> dict[str, Any]:
    history = read_history(folder.episodes)
    final = history.outcomes[-FINAL_EPISODES:]
    return {
        "episodes": len(history.outcomes),
        "decisions": int(history.steps.sum()),
        "initial_pct": round(percent(history.outcomes[:INITIAL_EPISODES]), 2),
        "final_pct": round(percent(final), 2),
        "final_collision_pct": round(percent(final, Outcome.COLLISION), 2),
        "final_timeout_pct": round(percent(final, Outcome.TIMEOUT), 2),
        "greedy": _read_greedy_score(folder),
        "policy": str(folder.policy),
        "report": str(folder.report),
    }


def _describe_greedy(greedy: dict[str, Any]) -> str:
    low, high = greedy["goal_ci95"]
    return (
        f"Greedy success, without exploration: {greedy['goal_pct']:.1f}% of "
        f"{greedy['episodes']:,} test episodes on the {greedy['sim']} simulator "
        f"(95% interval {low:.0f} to {high:.0f})"
    )


def describe_run(summary: dict[str, Any]) -> list[str]:
    episodes = summary["episodes"]
    return [
        f"Success in {episodes:,} training episodes, with exploration: "
        f"{summary['initial_pct']:.1f}% in the first {min(episodes, INITIAL_EPISODES)}, "
        f"{summary['final_pct']:.1f}% in the last {min(episodes, FINAL_EPISODES)}",
        *([_describe_greedy(summary["greedy"])] if summary["greedy"] else []),
        f"Policy: {summary['policy']}",
        f"Report: {summary['report']}",
    ]


def wilson_interval(count: int, total: int) -> tuple[float, float]:
    """The 95% interval of a share, in percent."""
    z = NormalDist().inv_cdf(0.975)
    centre = (count + z * z / 2) / (total + z * z)
    half_width = z * math.sqrt(count * (total - count) / total + z * z / 4) / (total + z * z)
    return 100 * max(0.0, centre - half_width), 100 * min(1.0, centre + half_width)


def score(outcomes: np.ndarray) -> dict[str, Any]:
    """Each ending's percentage, with its interval."""
    result: dict[str, Any] = {"episodes": len(outcomes)}
    for ending in ENDINGS:
        count = int((outcomes == ending).sum())
        interval = wilson_interval(count, len(outcomes))
        result[f"{ending.label}_pct"] = round(100 * count / len(outcomes), 4)
        result[f"{ending.label}_ci95"] = [round(limit, 2) for limit in interval]
    return result


def describe_share(result: dict[str, Any], ending: Outcome) -> str:
    low, high = result[f"{ending.label}_ci95"]
    return f"{result[f'{ending.label}_pct']:5.1f}  ({low:.1f} to {high:.1f})"


def describe_score(result: dict[str, Any], other_keys: Iterable[str] = ()) -> list[str]:
    cells = {f"{one.label}_pct": describe_share(result, one) for one in ENDINGS}
    cells |= {key: f"{result[key]!s:>5}" for key in other_keys}
    width = max(map(len, cells))
    rows = [f"{key:<{width}} {cell}" for key, cell in cells.items()]
    return [f"{result['episodes']:,} episodes, with 95% intervals", *rows]
