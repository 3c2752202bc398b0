"""An animation of recorded episodes, for those without RViz."""

import io
import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import PatchCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Polygon
from PIL import Image

from oa_rl_core.arrays import Doubles
from oa_rl_core.config.run import RunConfig
from oa_rl_core.geometry import Pose
from oa_rl_core.playback.recording import Frame, Recording
from oa_rl_core.reports.clips import view_of
from oa_rl_core.reports.curves import OUTCOME_COLOURS
from oa_rl_core.reports.maps import draw_world
from oa_rl_core.reports.page import BLUE, GATE, GOAL, GREY, MOVING, ROBOT, ROUTE, SCAN
from oa_rl_core.task.rules import Outcome
from oa_rl_core.worlds.clearance_grid import grown
from oa_rl_core.worlds.sampler import episode_world

_MILLISECONDS_PER_FRAME = 80
_MILLISECONDS_AT_THE_END = 800
_MOST_FRAMES = 2000
_FRAMES_PER_DRIVE = 80
_COLOURS = 64
_STRAY = 3.0  # Metres around the world, beyond which a stray path leaves the picture.
_NAVIGATOR_INCHES = (6.0, 4.8)


def _placed(points: np.ndarray, pose: Pose) -> np.ndarray:
    cos, sin = math.cos(pose.heading), math.sin(pose.heading)
    return np.asarray(points @ [[cos, sin], [-sin, cos]] + pose[:2])


def _ends_of(bearings: Doubles, ranges: np.ndarray) -> Doubles:
    return np.column_stack([ranges * np.cos(bearings), ranges * np.sin(bearings)])


class _Display(ABC):
    """The world from above. What stays is drawn once, and the `_changing` parts for each frame."""

    def __init__(self, config: RunConfig, first: Recording, figure: Figure, width: float) -> None:
        self._config, self._canvas = config, FigureCanvasAgg(figure)
        self._map = figure.add_axes((0.01, 0.02, width, 0.9))
        draw_world(self._map, config, episode_world(config, config.seed, first.episode - 1))
        self._map.set(xticks=[], yticks=[], xlabel="")
        self._robot = Polygon([(0, 0)], color=ROBOT, zorder=7)
        self._map.add_artist(self._robot)
        (self._trail,) = self._map.plot([], [], color=GREY)
        self._title = self._map.set_title("", loc="left", fontsize=10)
        self._changing: list[Artist] = [self._robot, self._trail, self._title]

    def images(self, recording: Recording) -> Iterator[Image.Image]:
        for artist in self._changing:
            artist.set_animated(True)
        self._title.set_text("")
        self._canvas.draw()
        background, path = self._canvas.copy_from_bbox(self._canvas.figure.bbox), recording.path
        for index in self._shown(recording):
            frame, is_last = recording.frames[index], index == len(path) - 1
            self._robot.set_xy(_placed(np.array(self._config.robot.outline), frame.pose))
            self._trail.set_data(*path[: index + 1].T)
            self._trail.set_color(OUTCOME_COLOURS[recording.outcome] if is_last else GREY)
            ending = f": {recording.outcome.label}" * is_last
            self._title.set_text(f"Episode {recording.episode}, {self._when(frame)}{ending}")
            self._update(recording, frame)
            self._canvas.restore_region(background)
            for artist in sorted(self._changing, key=Artist.get_zorder):
                self._canvas.figure.draw_artist(artist)
            yield Image.fromarray(np.array(self._canvas.buffer_rgba())[..., :3])
        self._map.plot(*path.T, color=OUTCOME_COLOURS[recording.outcome])

    def _shown(self, recording: Recording) -> Iterable[int]:
        return range(len(recording.frames))

    def _when(self, frame: Frame) -> str:
        return f"step {frame.step}"

    @abstractmethod
    def _update(self, recording: Recording, frame: Frame) -> None:
        """Move the task's own changing parts."""


class _ThesisDisplay(_Display):
    """Beside the world is what the policy sees and values."""

    def __init__(self, config: RunConfig, first: Recording) -> None:
        super().__init__(config, first, figure := Figure((7.2, 4.2), dpi=90), 0.56)
        self._map.update_datalim(first.path.clip(*grown(self._map.dataLim.get_points(), _STRAY)))
        self._map.margins(0.2)
        self._map.autoscale_view()
        self._map.set_autoscale_on(False)
        self._fan = Polygon([(0, 0)], color=BLUE, alpha=0.12, linewidth=0)
        self._changing.append(self._map.add_artist(self._fan))
        perception, self._bars = config.perception, []
        panels = (
            ("Laser sectors", perception.sectors, BLUE, 0),
            ("Goal strips", perception.strips, GOAL, 0),
            ("Q of each action", len(config.actions), GREY, -1),
        )
        for row, (title, count, colour, bottom) in enumerate(panels):
            axes = figure.add_axes((0.61, 0.69 - 0.31 * row, 0.38, 0.23))
            axes.set(ylim=(bottom, 1), yticks=[], xticks=range(count) if bottom else [])
            axes.set_title(title, loc="left", fontsize=10, pad=3)
            self._bars.append(axes.bar(range(count), 0, color=colour))
            self._changing += self._bars[-1]

    def _update(self, recording: Recording, frame: Frame) -> None:
        rim = _ends_of(recording.bearings.repeat(2)[1:-1], frame.ranges.repeat(2))
        self._fan.set_xy(_placed(np.vstack([(0, 0), rim]), frame.laser))
        shown = frame.ranges / self._config.perception.max_range, frame.strips, frame.values
        for bars, heights in zip(self._bars, shown, strict=True):
            for bar, height in zip(bars, heights, strict=True):
                bar.set_height(height)
        for action, bar in enumerate(self._bars[-1]):
            bar.set_color(
                OUTCOME_COLOURS[Outcome.GOAL] if action == frame.values.argmax() else GREY
            )


class _NavigatorDisplay(_Display):
    """It has the scan, the route and what moves, and a halo while the gate slows the robot."""

    def __init__(self, config: RunConfig, first: Recording) -> None:
        super().__init__(config, first, Figure(_NAVIGATOR_INCHES, dpi=90), 0.98)
        view = view_of([first])
        inches = np.multiply(self._map.get_position(True).size, _NAVIGATOR_INCHES)
        half = inches * (np.ptp(view, axis=0) / inches).max() / 2  # The view fills the picture.
        low, high = view.mean(axis=0) - half, view.mean(axis=0) + half
        self._map.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
        (self._route,) = self._map.plot([], [], color=ROUTE, zorder=4)
        (self._scan,) = self._map.plot([], [], "s", color=SCAN, ms=1.6, mew=0, zorder=6)
        self._moving = PatchCollection([], color=MOVING, linewidth=0, zorder=5)
        self._map.add_collection(self._moving, autolim=False)
        self._halo = Circle((0, 0), 1.6 * config.robot.reach, color=GATE, alpha=0.5, lw=0, zorder=6)
        self._changing += [self._route, self._scan, self._moving, self._map.add_artist(self._halo)]

    def _shown(self, recording: Recording) -> Iterable[int]:
        """The frames nearest to evenly spaced moments, and at most every second one."""
        steps = [frame.step for frame in recording.frames]
        moments = np.linspace(0, steps[-1], min(_FRAMES_PER_DRIVE, steps[-1] // 2 + 2))
        return dict.fromkeys(np.searchsorted(steps, moments).tolist())

    def _when(self, frame: Frame) -> str:
        return f"{frame.step * self._config.period:.1f} s"

    def _update(self, recording: Recording, frame: Frame) -> None:
        seen = np.isfinite(frame.ranges)
        returns = _ends_of(recording.bearings[seen], frame.ranges[seen])
        self._scan.set_data(*_placed(returns, frame.laser).T)
        self._route.set_data(*frame.route.T)
        self._moving.set_paths([Circle((x, y), radius) for x, y, radius in frame.moving])
        self._halo.set(center=frame.pose[:2], visible=frame.slowed > 0)


def _frames(config: RunConfig, recordings: Iterable[Recording]) -> Iterator[Image.Image]:
    display: _Display | None = None
    for recording in recordings:
        if config.navigates:
            display = _NavigatorDisplay(config, recording)
        elif not display or config.world.is_sampled:
            display = _ThesisDisplay(config, recording)
        for image in display.images(recording):
            frame = image.quantize(_COLOURS, Image.Quantize.FASTOCTREE)
            frame.info["duration"] = _MILLISECONDS_PER_FRAME
            yield frame
        frame.info["duration"] = _MILLISECONDS_AT_THE_END


def animate(config: RunConfig, recordings: Iterable[Recording]) -> bytes | None:
    """Return a GIF, or None if there is no recording."""
    frames = list(itertools.islice(_frames(config, recordings), _MOST_FRAMES))
    if not frames:
        return None
    gif, durations = io.BytesIO(), [frame.info["duration"] for frame in frames]
    frames[0].save(gif, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0)
    return gif.getvalue()
