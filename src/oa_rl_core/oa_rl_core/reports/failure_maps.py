"""Where an evaluation's episodes failed."""

import math
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from oa_rl_core.arrays import Doubles
from oa_rl_core.config.run import RunConfig
from oa_rl_core.geometry import Pose, frame_at, to_local
from oa_rl_core.playback.recording import Recording
from oa_rl_core.reports.curves import OUTCOME_COLOURS
from oa_rl_core.reports.maps import draw_episode, draw_whole_world
from oa_rl_core.reports.page import GOAL, as_svg
from oa_rl_core.task.rules import Outcome
from oa_rl_core.worlds.clearance_grid import extent, grown

MOST_MARKS = 4000  # In all the panels together.
MOST_PATHS = 8
_MARKERS = {Outcome.COLLISION: "X", Outcome.TIMEOUT: "o"}
_STRAY = 3.0  # Metres around the world. A failure beyond is marked at the picture's edge.
_AROUND_THE_LINE = np.array([(-1.0, -6.0), (2.0, 6.0)])  # The same, where the worlds differ.
_LONGEST_TITLE = 40
_DOTS_PER_INCH = 130


class Failure(NamedTuple):
    episode: int
    outcome: Outcome
    place: tuple[float, float]


class FailedPath(NamedTuple):
    controller: str
    episode: int
    outcome: Outcome
    path: Doubles


def has_one_map(config: RunConfig) -> bool:
    return not (config.world.random or config.world.generate)


def failure_of(config: RunConfig, failed: Recording) -> Failure:
    """Worlds that differ have only a start and a goal in common, so a place is then a share of
    the line between them, and the metres to the left of that line.
    """
    (x, y, _), (start_x, start_y, _) = failed.frames[-1].pose, failed.frames[0].pose
    if not has_one_map(config):
        dx, dy = failed.goal[0] - start_x, failed.goal[1] - start_y
        along, y = to_local(frame_at(Pose(start_x, start_y, math.atan2(dy, dx))), x, y)
        x = along / math.hypot(dx, dy)
    return Failure(failed.episode, failed.outcome, (x, y))


def _short(name: str, most: int = _LONGEST_TITLE) -> str:
    """The end of a path tells more than its beginning."""
    return name if len(name) <= most else "…" + name[1 - most :]


def _style(outcome: Outcome, edge: str = "white") -> dict[str, Any]:
    looks = {"marker": _MARKERS[outcome], "color": OUTCOME_COLOURS[outcome], "markersize": 7}
    return looks | {"ls": "", "markeredgecolor": edge, "markeredgewidth": 0.6, "zorder": 6}


def _as_pixels(axes: Axes) -> None:
    """What has been drawn so far then takes no more room in the page for being intricate."""
    for artist in (*axes.collections, *axes.lines, *axes.patches):
        artist.set_rasterized(True)


def _draw_ground(axes: Axes, config: RunConfig) -> Doubles:
    """Return the corners within which failures are marked."""
    if has_one_map(config):
        draw_whole_world(axes, config)
        _as_pixels(axes)
        return grown(extent(config.world), _STRAY)
    axes.plot([0, 1], [0, 0], ":", color="black", marker="o", markevery=[0], markersize=5)
    axes.plot(1, 0, "o", color=GOAL, markersize=9)
    axes.update_datalim([(0, -1), (1, 1)])
    axes.set(xlabel="Share of the line from start to goal", ylabel="Metres to its left")
    return _AROUND_THE_LINE


@as_svg
def failure_map(
    config: RunConfig, failures: Sequence[tuple[str, list[Failure]]], playable: Collection[int]
) -> Figure:
    """A panel for each controller. The mark of a `playable` episode has an id, for the player."""
    columns = min(2, len(failures))
    rows, height = math.ceil(len(failures) / columns), 6.5 if has_one_map(config) else 4.5
    size, first = (9, height if columns == 1 else 4.3 * rows), None
    figure = Figure(size, _DOTS_PER_INCH, layout="constrained")
    for index, (name, own) in enumerate(failures):
        axes = figure.add_subplot(rows, columns, index + 1, sharex=first, sharey=first)
        first, corners = first or axes, _draw_ground(axes, config)
        axes.set_title(_short(name))
        for outcome in _MARKERS:
            alike = [one for one in own if one.outcome == outcome]
            places = np.reshape([one.place for one in alike], (-1, 2)).clip(*corners)
            is_playable = np.array([one.episode in playable for one in alike], bool)
            axes.plot(*places[~is_playable].T, alpha=0.6, **_style(outcome))
            for row in np.flatnonzero(is_playable):
                gid = f"failure-{index}-{alike[row].episode}"
                axes.plot(*places[row], gid=gid, **_style(outcome, edge="black"))
    key = [Line2D([], [], label=outcome.label, **_style(outcome)) for outcome in _MARKERS]
    figure.legend(handles=key, loc="outside lower center", ncols=len(key))
    return figure


@as_svg
def failed_paths(config: RunConfig, paths: Sequence[FailedPath], is_named: bool) -> Figure:
    """Each in its own world."""
    rows = math.ceil(len(paths) / 4)
    figure = Figure((9, 2.6 * rows), _DOTS_PER_INCH, layout="constrained")
    for index, (name, episode, outcome, path) in enumerate(paths):
        axes = figure.add_subplot(rows, 4, index + 1)
        draw_episode(axes, config, episode - 1)
        _as_pixels(axes)
        axes.plot(*path.T, color=OUTCOME_COLOURS[outcome], zorder=5)
        axes.plot(*path[-1], gid=f"failure-path{index}-{episode}", **_style(outcome))
        axes.set(xticks=[], yticks=[], xlabel="", adjustable="datalim")
        axes.spines[:].set(visible=True, color="#c8ccd2")
        axes.set_title(f"Episode {episode}" + f"\n{_short(name, 24)}" * is_named, fontsize=10)
    return figure
