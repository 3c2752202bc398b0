"""The report of the abstraction study."""

import math
from pathlib import Path

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from oa_rl_core.config.study import AbstractionStudy
from oa_rl_core.config.world import GOAL_RGB, GROUND_RGB, OBSTACLE_RGB
from oa_rl_core.maze.layouts import LAYOUTS, build_maze
from oa_rl_core.reports.page import as_svg, write_page, write_parts
from oa_rl_core.studies.abstraction.trials import SCORING_EPISODES, Scenario, Scenarios
from oa_rl_core.studies.analysis import Tables, too_few_note
from oa_rl_core.studies.figures import MeanCurve, curves_figure, mean_of

_ARMS = {"scratch": "from scratch", "guided": "guided", "misled": "guided by a bad source"}
_POINTS = 200


def _curves(
    scenarios: dict[int, Scenario], arms: dict[str, str], suffix: str, most: float
) -> dict[str, MeanCurve]:
    means = {}
    for arm, label in arms.items():
        curves = np.array([scenario.curves[arm + suffix] for scenario in scenarios.values()])
        episodes = curves.shape[1]
        at = np.unique(np.linspace(math.ceil(episodes / _POINTS), episodes, _POINTS).astype(int))
        means[label] = mean_of(curves[:, at - 1], at, most)
    return means


@as_svg
def _layouts() -> Figure:
    figure = Figure((9, 2.8), layout="constrained")
    colours = ListedColormap(np.divide([GROUND_RGB, OBSTACLE_RGB, GOAL_RGB], 255))
    for axes, (name, rows) in zip(figure.subplots(1, len(LAYOUTS)), LAYOUTS.items(), strict=True):
        cells = [[".#G".index(cell) for cell in row] for row in reversed(rows)]
        axes.pcolormesh(cells, cmap=colours, edgecolors="white", linewidth=0.5)
        axes.set(aspect="equal", title=f"{name}: {len(build_maze(name).views)} states")
        axes.set_axis_off()
    return figure


def write_abstraction_report(
    page: Path, study: AbstractionStudy, scenarios: Scenarios, tables: Tables
) -> None:
    pioneer, maze_arms = scenarios["pioneer"], _ARMS | {"common": "guided by the common policy"}
    success, shares = (_curves(pioneer, _ARMS, suffix, 100) for suffix in ("_pct", "_share"))
    steps = _curves(scenarios["maze"], maze_arms, "", math.inf)
    figures = {
        "pioneer_success": curves_figure("The Pioneer's success", success, {}, height=3.6),
        "pioneer_shares": curves_figure(
            "Guidance of the Pioneer", shares, {}, "Driven by the rules (%)", height=2.6
        ),
        "mazes": _layouts(),
        "maze_steps": curves_figure(
            "Episodes in a new maze", steps, {}, "Steps, mean of the last 10", None, height=3.6
        ),
    }
    write_parts(page.parent, tables, figures)
    write_page(
        page,
        "abstraction.html.jinja",
        study=study,
        tables=tables,
        note=too_few_note(tables),
        figures=figures,
        means={f"{row['task']}.{row['measure']}": row for row in tables["summary"]},
        arms=_ARMS,
        scoring_episodes=SCORING_EPISODES,
    )
