"""The page that shows each rule as a picture and a sentence, and where and how often it fires."""

import math
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Polygon, Wedge

from oa_rl_core.abstraction.features import NAMES_AFTER_SECTORS, features_of
from oa_rl_core.abstraction.rollouts import Rollouts
from oa_rl_core.abstraction.rules import RuleAgent
from oa_rl_core.abstraction.wording import COVERAGE
from oa_rl_core.arrays import Doubles, Singles
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.config.world import GOAL_RGB, World
from oa_rl_core.perception.state import sector_edges, strip_edges
from oa_rl_core.reports.maps import draw_world
from oa_rl_core.reports.page import BLUE, GREEN, GREY, ORANGE, ROBOT, as_svg, write_page
from oa_rl_core.task.rules import percent
from oa_rl_core.worlds.sampler import episode_world

_VIEW_METRES = 3.5
_FIRINGS_SHOWN = 150
_ARROW_METRES, _ARROW_RADIANS = 1.3, 1.7  # The action's arrow ends when it has covered either.


def _upwards(forward: np.ndarray, left: np.ndarray) -> Doubles:
    """Points of the robot's frame, on a picture in which it faces up."""
    return np.column_stack([-left, forward])


def _draw_senses(axes: Axes, task: TaskConfig, states: Singles) -> None:
    perception, edges = task.perception, sector_edges(task) + 90
    ranges, strips = (states[:, perception.layout[part]] for part in ("sectors", "strips"))
    usual = np.minimum(np.median(ranges, axis=0) * perception.max_range, _VIEW_METRES)
    for metres, left, right in zip(usual, edges[:-1], edges[1:], strict=True):
        axes.add_patch(Wedge((0, 0), metres, right, left, color=BLUE, alpha=0.16, lw=0))
        if metres < min(_VIEW_METRES, perception.max_range):
            axes.add_patch(Wedge((0, 0), metres + 0.12, right, left, width=0.12, color=BLUE, lw=0))
    rims = 90 + strip_edges(task)
    for share, left, right in zip(strips.mean(axis=0), rims[:-1], rims[1:], strict=True):
        colour = (*np.divide(GOAL_RGB, 255), math.sqrt(share))
        outer = _VIEW_METRES + 0.55
        axes.add_patch(Wedge((0, 0), outer, right, left, width=0.4, fc=colour, ec=GREY, lw=0.3))
    for metres in (1, 2, 3):
        axes.add_patch(Wedge((0, 0), metres, 0, 180, fill=False, color=GREY, lw=0.4))
        axes.text(metres, -0.1, f"{metres} m", ha="center", va="top", color=GREY, size=8)


def _draw_action(axes: Axes, task: TaskConfig, action: int) -> None:
    axes.add_patch(Polygon(_upwards(*np.transpose(task.robot.outline)), color=ROBOT, zorder=4))
    speed, turn_rate = task.robot.velocity(*task.actions[action])
    if pace := max(abs(speed) / _ARROW_METRES, abs(turn_rate) / _ARROW_RADIANS):
        headings, step = np.linspace(0, turn_rate / pace, 20), math.copysign(_ARROW_METRES, speed)
        path = _upwards(np.cos(headings), np.sin(headings)).cumsum(axis=0) * step / len(headings)
        axes.plot(*path[:-2].T, color=GREEN, lw=2.5, zorder=5)
        arrow = {"arrowstyle": "-|>", "color": GREEN, "lw": 2.5, "shrinkA": 0, "shrinkB": 0}
        axes.annotate("", 2 * path[-1] - path[-3], path[-3], arrowprops=arrow, zorder=5)


@as_svg
def _rule_figure(
    task: TaskConfig, world: World, action: int, states: Singles, poses: Doubles, extent: Doubles
) -> Figure:
    figure = Figure((5.2, 2.1))
    sensors, places = figure.add_axes((0, 0, 0.58, 1)), figure.add_axes((0.6, 0, 0.4, 1))
    side, behind = (4.2, 4.2) if task.perception.uses_odometry else (3.7, 0.6)
    sensors.set(xlim=(-side, side), ylim=(-behind, 4.2), aspect="equal")
    draw_world(places, task, world)
    places.update_datalim(extent)
    places.autoscale_view()
    if len(states):
        _draw_senses(sensors, task, states)
        x, y, heading = poses[:: math.ceil(len(poses) / _FIRINGS_SHOWN)].T
        places.quiver(
            x, y, np.cos(heading), np.sin(heading), color=ORANGE, zorder=5, scale=22, width=0.008
        )
    _draw_action(sensors, task, action)
    sensors.set_axis_off()
    places.set_axis_off()
    return figure


@as_svg
def _relevance_figure(task: TaskConfig, relevances: Singles) -> Figure:
    figure = Figure((9, 2.2), layout="constrained")
    axes, edges = figure.subplots(), sector_edges(task)
    sectors = [f"{round(middle)}°" for middle in (edges[1:] + edges[:-1]) / 2]
    names = [*sectors, *(name.replace(" ", "\n") for name in NAMES_AFTER_SECTORS)]
    colours = [BLUE] * len(sectors) + [GREY] * len(NAMES_AFTER_SECTORS)
    axes.bar(range(len(names)), 100 * relevances, color=colours)
    axes.set_xticks(range(len(names)), names, rotation=90 * (len(names) > 20))
    axes.set(ylabel="Weight (%)")
    return figure


def write_rules_page(
    path: Path, agent: RuleAgent, rollouts: Rollouts, seed: int, sources: list[tuple[str, float]]
) -> None:
    """`rollouts` are the rules' episodes from `seed`; `sources` are names and success rates."""
    task, book = agent.policy().task, agent.matcher.book
    winners = book.winners(features_of(task, rollouts.states))
    world = episode_world(task, seed, 0)
    extent = np.quantile(rollouts.poses[:, :2], (0.005, 0.995), axis=0)
    rules = []
    for rule, (sentence, action) in enumerate(zip(agent.sentences, book.actions, strict=True)):
        fires = winners == rule
        states, poses = rollouts.states[fires], rollouts.poses[fires]
        figure = _rule_figure(task, world, action, states, poses, extent)
        rules.append({"sentence": sentence, "share_pct": 100 * fires.mean(), "figure": figure})
    write_page(
        path,
        "rules.html.jinja",
        rules=rules,
        world=task.world,
        episodes=len(rollouts.outcomes),
        goal_pct=percent(rollouts.outcomes),
        sources=sources,
        coverage_pct=100 * COVERAGE,
        relevances=_relevance_figure(task, book.relevances),
    )
