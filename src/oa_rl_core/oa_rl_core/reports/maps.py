"""A world from above, and the paths driven in it."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PatchCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Polygon

from oa_rl_core.arrays import Doubles, Integers
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.config.world import GOAL_RGB, OBSTACLE_RGB, Cylinder
from oa_rl_core.reports.curves import OUTCOME_COLOURS
from oa_rl_core.reports.page import as_svg
from oa_rl_core.task.rules import Outcome


def draw_world(axes: Axes, task: TaskConfig) -> None:
    world, pink = task.world, "#" + bytes(GOAL_RGB).hex()
    obstacles = [
        Circle(shape.at, shape.radius) if isinstance(shape, Cylinder) else Polygon(shape.outline)
        for shape in world.obstacles
    ]
    axes.add_collection(PatchCollection(obstacles, color="#" + bytes(OBSTACLE_RGB).hex(), zorder=3))
    axes.add_patch(Circle(world.goal.at, task.rules.goal_distance, color=pink, alpha=0.15))
    axes.add_patch(Circle(world.goal.at, world.goal.radius, color=pink, zorder=3))
    axes.plot(*np.transpose(world.starts), "o", color="black", markersize=4, zorder=4)
    axes.set(aspect="equal", xlabel="x (m)")


@as_svg
def paths_driven(task: TaskConfig, paths: dict[int, Doubles], outcomes: Integers) -> Figure:
    """The earlier half of `paths` beside the later half."""
    numbers = sorted(paths)
    halves = [half for half in np.array_split(numbers, 2) if len(half)]
    figure = Figure((9, 4.9))
    figure.subplots_adjust(left=0.07, right=0.98, bottom=0.17, top=0.93, wspace=0.08)
    panels = figure.subplots(1, len(halves), sharex=True, sharey=True, squeeze=False)[0]
    for axes, half in zip(panels, halves, strict=True):
        draw_world(axes, task)
        colours = [OUTCOME_COLOURS[Outcome(outcomes[number - 1])] for number in half]
        lines = [paths[number][:, :2] for number in half]
        axes.add_collection(LineCollection(lines, colors=colours, linewidths=1, alpha=0.8))
        axes.set_title(f"Episodes {half[0]:,} to {half[-1]:,}")
        axes.autoscale_view()
    panels[0].set_ylabel("y (m)")
    key = [Line2D([], [], color=c, label=outcome.label) for outcome, c in OUTCOME_COLOURS.items()]
    key.append(Line2D([], [], color="black", marker="o", markersize=4, ls="", label="start"))
    figure.legend(handles=key, loc="lower center", ncols=4)
    return figure
