"""A run's moving averages."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from oa_rl_core.arrays import Integers
from oa_rl_core.reports.page import BLUE, GREEN, GREY, ORANGE, RED, as_svg
from oa_rl_core.runs.measures import FINAL_EPISODES, moving_percent
from oa_rl_core.runs.tables import History
from oa_rl_core.task.rules import Outcome

OUTCOME_COLOURS = {Outcome.GOAL: GREEN, Outcome.COLLISION: RED, Outcome.TIMEOUT: GREY}


def window_for(episodes: int) -> int:
    """The thesis's 300 episodes, or fewer in a run too short to show a trend with them."""
    return max(1, min(FINAL_EPISODES, episodes // 4))


def plotted_episodes(episodes: int, points: int = 500) -> Integers:
    """Return evenly spaced episode numbers, from the first with enough history to average."""
    first = max(1, window_for(episodes) // 3)
    return np.unique(np.linspace(first, episodes, points).round().astype(np.int64))


def _chart(history: History, label: str) -> tuple[Figure, Axes, Integers]:
    figure = Figure((9, 3))
    axes = figure.add_axes((0.07, 0.16, 0.91, 0.72))
    axes.set(xlabel="Episode", ylabel=label, xlim=(0, len(history.outcomes)), ylim=(0, 101))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    return figure, axes, plotted_episodes(len(history.outcomes))


def _curve(hits: np.ndarray, at: Integers, among: np.ndarray | None = None) -> np.ndarray:
    among = np.ones_like(hits) if among is None else among
    return moving_percent(hits, among, window_for(len(hits)))[at - 1]


def _legend(axes: Axes) -> None:
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=4, borderaxespad=0.2)


@as_svg
def learning_curve(history: History, source_task: History | None, marks: dict[str, int]) -> Figure:
    """A source task is plotted before episode 0, and `marks` are lines at episodes."""
    figure, axes, at = _chart(history, "Success (%)")
    axes.plot(at, _curve(history.outcomes == Outcome.GOAL, at), color=GREEN, linewidth=2)
    if source_task:
        length = len(source_task.outcomes)
        at = plotted_episodes(length)
        curve = _curve(source_task.outcomes == Outcome.GOAL, at)
        axes.plot(at - length, curve, color=ORANGE, linewidth=2, label="source task")
        axes.set_xlim(left=-length)
    for (label, episode), style in zip(marks.items(), ("--", ":"), strict=False):
        axes.axvline(episode, color="black", linestyle=style, linewidth=1.2, label=label)
    if marks:
        _legend(axes)
    return figure


@as_svg
def outcome_shares(history: History) -> Figure:
    figure, axes, at = _chart(history, "Episodes (%)")
    axes.stackplot(
        at,
        [_curve(history.outcomes == outcome, at) for outcome in OUTCOME_COLOURS],
        labels=[outcome.label for outcome in OUTCOME_COLOURS],
        colors=list(OUTCOME_COLOURS.values()),
        alpha=0.85,
    )
    _legend(axes)
    return figure


@as_svg
def reuse_shares(history: History) -> Figure:
    figure, axes, at = _chart(history, "%")
    goals = history.outcomes == Outcome.GOAL
    for name, acted, colour in (
        ("target", ~history.by_source, BLUE),
        ("source", history.by_source, ORANGE),
    ):
        axes.plot(at, _curve(goals, at, acted), color=colour, label=f"{name}'s success")
        axes.plot(at, _curve(acted, at), "--", color=colour, label=f"{name}'s share")
    _legend(axes)
    return figure
