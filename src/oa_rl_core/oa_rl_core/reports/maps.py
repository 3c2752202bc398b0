"""A world from above, and the paths driven in it."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PatchCollection
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Polygon
from matplotlib.transforms import Affine2D

from oa_rl_core.arrays import Doubles, Integers
from oa_rl_core.config.grid import Grid
from oa_rl_core.config.run import RunConfig
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.config.world import Cylinder, World
from oa_rl_core.reports.curves import OUTCOME_COLOURS
from oa_rl_core.reports.page import GOAL, MOVING, OBSTACLE, as_svg
from oa_rl_core.simulation.interface import NOBODY, Episode
from oa_rl_core.task.moving_obstacles import MovingObstacles
from oa_rl_core.task.physics import EpisodeSetup
from oa_rl_core.task.rules import Outcome
from oa_rl_core.worlds.clearance_grid import extent, grown
from oa_rl_core.worlds.clearances import clearances_of
from oa_rl_core.worlds.sampler import episode_world

_EPISODES_SHOWN = 4  # At each end of a run whose worlds differ.
_EPISODES_PICTURED = 12
_MOST_AS_VECTORS = 50
_SURROUNDINGS = 3.0  # Metres.
_PATH_MARGIN = 1.0  # Metres around the world, beyond which a stray path leaves the picture.


def _draw_grid(axes: Axes, grid: Grid) -> None:
    placing = Affine2D().scale(grid.resolution).rotate_deg(grid.yaw).translate(*grid.at)
    image = AxesImage(
        axes,
        cmap=ListedColormap(["white", OBSTACLE]),
        norm=Normalize(0, 1),
        origin="lower",
        extent=(0, grid.columns, 0, grid.rows),
        transform=placing + axes.transData,
    )
    image.set_data(grid.solid())
    image.set_in_layout(False)  # Its unknown margins may reach far outside the view.
    axes.add_image(image)
    axes.set_facecolor(OBSTACLE)
    axes.grid(False)


def _draw_obstacles(axes: Axes, world: World) -> None:
    shapes = [
        Circle(shape.at, shape.radius) if isinstance(shape, Cylinder) else Polygon(shape.outline)
        for shape in world.obstacles
    ]
    many = len(shapes) > _MOST_AS_VECTORS
    patches = PatchCollection(shapes, color=OBSTACLE, linewidth=0, zorder=3, rasterized=many)
    axes.add_collection(patches, autolim=False)
    if world.map:
        _draw_grid(axes, world.map)
    axes.set(aspect="equal", xlabel="x (m)")


def goal_radii(task: TaskConfig) -> tuple[float, float]:
    """The radius of the goal's mark, and that of the region in which the robot has arrived."""
    sizes = clearances_of(task)
    return sizes.goal_radius or 0.1, max(sizes.goal_distance, task.world.goal.within or 0.0)


def _draw_places(axes: Axes, task: TaskConfig, world: World) -> None:
    if world.goal.at:
        mark, region = goal_radii(task)
        axes.add_patch(Circle(world.goal.at, region, color=GOAL, alpha=0.15))
        axes.add_patch(Circle(world.goal.at, mark, color=GOAL, zorder=3))
    axes.plot(*np.reshape(world.starts, (-1, 2)).T, "o", color="black", markersize=4, zorder=4)


def _draw_waypoints(axes: Axes, world: World) -> None:
    for group in world.moving:
        if group.waypoints:
            loop = np.array([*group.waypoints, group.waypoints[0]])
            axes.plot(*loop.T, "--+", color=MOVING, linewidth=1, zorder=2.5)


def moving_at_start(config: RunConfig, world: World, episode: int) -> Doubles:
    """Rows of x, y and radius, as a simulator places them in that episode, which has `world`."""
    if not world.moving:
        return NOBODY
    task = config.model_copy(update={"world": world}) if config.world.generate else config
    setup = EpisodeSetup(task, config.seed)
    moving = MovingObstacles(task, setup)
    moving.place(setup.begin_episode(Episode(config.seed, episode)))
    return moving.discs


def _draw_moving(axes: Axes, discs: Doubles) -> None:
    if len(discs):
        circles = [Circle((x, y), radius) for x, y, radius in discs]
        many = len(circles) > _MOST_AS_VECTORS
        patches = PatchCollection(circles, color=MOVING, linewidth=0, zorder=3, rasterized=many)
        axes.add_collection(patches, autolim=False)


def draw_world(axes: Axes, task: TaskConfig, world: World) -> None:
    """Plot the part of an episode's world that lies near the starts and the goal."""
    assert world.goal.at
    _draw_obstacles(axes, world)
    _draw_places(axes, task, world)
    _draw_waypoints(axes, world)
    places = np.array([*world.starts, world.goal.at])
    near = places.min(axis=0) - _SURROUNDINGS, places.max(axis=0) + _SURROUNDINGS
    axes.update_datalim(extent(world).clip(*near))


def draw_episode(axes: Axes, config: RunConfig, episode: int) -> World:
    """Plot an episode's world at its start, with what moves in it. Episodes count from 0."""
    world = episode_world(config, config.seed, episode)
    draw_world(axes, config, world)
    _draw_moving(axes, moving_at_start(config, world, episode))
    return world


def draw_whole_world(axes: Axes, config: RunConfig) -> None:
    """Plot what is the same in every episode."""
    _draw_obstacles(axes, config.world)
    _draw_places(axes, config, config.world)
    _draw_waypoints(axes, config.world)
    axes.update_datalim(extent(config.world))
    axes.set_ylabel("y (m)")


def world_figure(config: RunConfig) -> Figure:
    """Plot the world with its first starts and goals, or else the first random worlds."""
    figure, world = Figure((9, 7), layout="constrained"), config.world
    figure.suptitle(world.name, parse_math=False)
    if world.random or world.generate:
        panels = figure.subplots(3, _EPISODES_PICTURED // 3, sharex=True, sharey=True).flat
        for number, axes in enumerate(panels):
            draw_episode(axes, config, number)
            axes.label_outer()
        return figure
    draw_whole_world(axes := figure.add_subplot(), config)
    for number in range(_EPISODES_PICTURED if world.is_sampled else 0):
        episode = episode_world(config, config.seed, number)
        _draw_places(axes, config, episode)
        axes.plot(*np.array([*episode.starts, episode.goal.at]).T, ":", color="black")
    if world.moving:
        _draw_moving(axes, discs := moving_at_start(config, world, 0))
        axes.update_datalim(np.vstack([discs[:, :2] - discs[:, 2:], discs[:, :2] + discs[:, 2:]]))
        label = "moving obstacles, at the start of episode 1"
        key = Line2D([], [], color=MOVING, marker="o", ls="", label=label)
        figure.legend(handles=[key], loc="outside lower center", frameon=False)
    return figure


def _panels(figure: Figure, numbers: list[int], world: World) -> list[tuple[Axes, list[int]]]:
    """Axes, each with the episodes that it shows."""
    if world.is_sampled:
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
    """Plot early paths beside late ones. `episodes_before` were played in a source task."""
    figure = Figure((9, 4.9))
    figure.subplots_adjust(left=0.07, right=0.98, bottom=0.17, top=0.93, wspace=0.08)
    panels = _panels(figure, sorted(paths), config.world)
    for axes, numbers in panels:
        first, last = numbers[0], numbers[-1]
        world = draw_episode(axes, config, episodes_before + first - 1)
        colours = [OUTCOME_COLOURS[Outcome(outcomes[number - 1])] for number in numbers]
        lines = [paths[number][:, :2] for number in numbers]
        collection = LineCollection(lines, colors=colours, linewidths=1, alpha=0.8)
        axes.add_collection(collection, autolim=False)
        axes.update_datalim(np.vstack(lines).clip(*grown(extent(world), _PATH_MARGIN)))
        axes.set_title(f"Episode {first:,}" if first == last else f"Episodes {first:,} to {last:,}")
        axes.autoscale_view()
        if config.world.is_sampled:
            axes.set(xlabel="", adjustable="datalim")
    panels[0][0].set_ylabel("y (m)")
    key = [Line2D([], [], color=c, label=outcome.label) for outcome, c in OUTCOME_COLOURS.items()]
    key.append(Line2D([], [], color="black", marker="o", markersize=4, ls="", label="start"))
    if config.world.moving:
        label = "moving obstacles, at the first start"
        key.append(Line2D([], [], color=MOVING, marker="o", ls="", label=label))
    figure.legend(handles=key, loc="lower center", ncols=len(key))
    return figure
