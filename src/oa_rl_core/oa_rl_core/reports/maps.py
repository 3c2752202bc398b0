"""A world from above, and the paths driven in it."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PatchCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Polygon

from oa_rl_core.arrays import Doubles, Integers
from oa_rl_core.config.run import RunConfig
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.config.world import GOAL_RGB, OBSTACLE_RGB, Cylinder, World
from oa_rl_core.reports.curves import OUTCOME_COLOURS
from oa_rl_core.reports.page import as_svg
from oa_rl_core.task.rules import Outcome
from oa_rl_core.worlds.dealer import episode_world

_EPISODES_SHOWN = 4  # At each end of a run whose worlds differ.


def draw_world(axes: Axes, task: TaskConfig, world: World) -> None:
    """Draw one of the task's episode worlds."""
    assert world.goal.at
    pink = "#" + bytes(GOAL_RGB).hex()
    obstacles = [
        Circle(shape.at, shape.radius) if isinstance(shape, Cylinder) else Polygon(shape.outline)
        for shape in world.obstacles
    ]
    axes.add_collection(PatchCollection(obstacles, color="#" + bytes(OBSTACLE_RGB).hex(), zorder=3))
    axes.add_patch(Circle(world.goal.at, task.rules.goal_distance, color=pink, alpha=0.15))
    axes.add_patch(Circle(world.goal.at, world.goal.radius, color=pink, zorder=3))
    axes.plot(*np.transpose(world.starts), "o", color="black", markersize=4, zorder=4)
    axes.set(aspect="equal", xlabel="x (m)")


def _panels(figure: Figure, numbers: list[int], world: World) -> list[tuple[Axes, list[int]]]:
    """Axes, each with the episodes that it shows."""
    if world.changes:
        shown = sorted({*numbers[:_EPISODES_SHOWN], *numbers[-_EPISODES_SHOWN:]})
        figure.subplots_adjust(bottom=0.12, wspace=0.25, hspace=0.35)
        return [
            (figure.add_subplot(2, _EPISODES_SHOWN, place), [number])
            for place, number in enumerate(shown, 1)
        ]
    halves = [half.tolist() for half in np.array_split(numbers, 2) if len(half)]
    panels = figure.subplots(1, len(halves), sharex=True, sharey=True, squeeze=False)[0]
    return list(zip(panels, halves, strict=True))


@as_svg
def paths_driven(
    config: RunConfig, paths: dict[int, Doubles], outcomes: Integers, episodes_before: int = 0
) -> Figure:
    """The earlier of `paths` beside the later. `episodes_before` were played in a source task."""
    figure = Figure((9, 4.9))
    figure.subplots_adjust(left=0.07, right=0.98, bottom=0.17, top=0.93, wspace=0.08)
    panels = _panels(figure, sorted(paths), config.world)
    for axes, numbers in panels:
        first, last = numbers[0], numbers[-1]
        draw_world(axes, config, episode_world(config, config.seed, episodes_before + first - 1))
        colours = [OUTCOME_COLOURS[Outcome(outcomes[number - 1])] for number in numbers]
        lines = [paths[number][:, :2] for number in numbers]
        axes.add_collection(LineCollection(lines, colors=colours, linewidths=1, alpha=0.8))
        axes.set_title(f"Episode {first:,}" if first == last else f"Episodes {first:,} to {last:,}")
        axes.autoscale_view()
        if config.world.changes:
            axes.set(xlabel="", adjustable="datalim")
    panels[0][0].set_ylabel("y (m)")
    key = [Line2D([], [], color=c, label=outcome.label) for outcome, c in OUTCOME_COLOURS.items()]
    key.append(Line2D([], [], color="black", marker="o", markersize=4, ls="", label="start"))
    figure.legend(handles=key, loc="lower center", ncols=4)
    return figure
