"""Mean learning curves with their intervals, and this project's figures against published ones."""

import textwrap
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from scipy import stats

from oa_rl_core.arrays import Doubles, Integers
from oa_rl_core.reports.curves import plotted_episodes, window_for
from oa_rl_core.reports.page import PALETTE, as_svg
from oa_rl_core.runs.measures import moving_percent
from oa_rl_core.studies.comparisons import Row
from oa_rl_core.studies.results import Results
from oa_rl_core.studies.statistics import FEWEST_SCENARIOS
from oa_rl_core.task.rules import Outcome


class MeanCurve(NamedTuple):
    episodes: Integers
    mean: Doubles
    low: Doubles
    high: Doubles


def mean_curve(experiment: Results) -> MeanCurve:
    """Return the mean success curve, with the 95% t-interval over the scenarios."""
    goals = np.array([t.history.outcomes == Outcome.GOAL for t in experiment.trials.values()])
    episodes = goals.shape[1]
    at = plotted_episodes(episodes, points=200)
    curves = moving_percent(goals, np.ones_like(goals), window_for(episodes))[:, at - 1]
    return mean_of(curves, at, 100)


def mean_of(curves: Doubles, at: Integers, most: float) -> MeanCurve:
    """`curves` has a row for each scenario, and values from 0 to `most`."""
    scenarios, mean = len(curves), curves.mean(axis=0)
    margin = np.nan
    if scenarios >= FEWEST_SCENARIOS:
        margin = stats.t.ppf(0.975, scenarios - 1) * stats.sem(curves)
    return MeanCurve(at, mean, np.clip(mean - margin, 0, most), np.clip(mean + margin, 0, most))


def _legend_text(name: str) -> str:
    """XML cannot hold a control character."""
    return textwrap.fill("".join(filter(str.isprintable, name)), 110, max_lines=2)


@as_svg
def curves_figure(
    title: str,
    curves: dict[str, MeanCurve],
    marks: dict[str, list[int]],
    label: str = "Success (%)",
    top: float | None = 100,
    height: float = 4.6,
) -> Figure:
    """`marks` are the episodes at which an experiment's trials switched reuse on."""
    figure = Figure((9, height), layout="constrained")
    axes = figure.subplots()
    for (name, curve), colour in zip(curves.items(), PALETTE, strict=False):
        axes.plot(curve.episodes, curve.mean, color=colour, label=_legend_text(name))
        axes.fill_between(curve.episodes, curve.low, curve.high, color=colour, alpha=0.15, lw=0)
        if at := marks.get(name):
            axes.plot(at, [3] * len(at), "^", color=colour, alpha=0.6, label="reuse switched on")
    axes.set(title=title, xlabel="Episode", ylabel=label, ylim=(0, top))
    axes.set_xlim(0, max(curve.episodes[-1] for curve in curves.values()))
    columns = min(4, max(1, 90 // (max(map(len, curves)) + 6)))
    figure.legend(loc="outside lower center", ncols=columns)
    return figure


@as_svg
def published_figure(summary: list[Row]) -> Figure:
    figure = Figure((9, 5.4), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    names = [f"{row['actions']} actions, {row['algorithm']}" for row in summary]
    for axes, phase in zip(panels, ("initial", "final"), strict=True):
        columns = f"{phase}_pct", f"{phase}_low", f"{phase}_high", f"published_{phase}_pct"
        ours, low, high, theirs = ([row[column] for row in summary] for column in columns)
        axes.hlines(names, low, high, color=PALETTE[4])
        label = "oa_rl" if np.isnan(low).all() else "oa_rl, with 95% interval"
        axes.plot(ours, names, "o", color=PALETTE[4], label=label)
        axes.plot(theirs, names, "D", color=PALETTE[5], fillstyle="none", label="Miriti (2014)")
        axes.set(title=f"{phase.capitalize()} success", xlabel="Success (%)", xlim=(0, 100))
    panels[0].invert_yaxis()
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure
