"""An animation of a policy at work, for those without RViz."""

import io
import itertools
import math
from collections.abc import Iterator

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import Polygon
from PIL import Image

from oa_rl_core.abstraction.rules import greedy_agent
from oa_rl_core.arrays import Singles
from oa_rl_core.config.run import RunConfig
from oa_rl_core.geometry import Pose
from oa_rl_core.learning.loops import AgentController
from oa_rl_core.learning.policy import Policy
from oa_rl_core.perception.state import sector_edges
from oa_rl_core.reports.curves import OUTCOME_COLOURS
from oa_rl_core.reports.maps import draw_world
from oa_rl_core.reports.page import BLUE, GOAL, GREY, ROBOT
from oa_rl_core.simulation.interface import Episode
from oa_rl_core.task.controller import play_episode
from oa_rl_core.task.environment import OaRlEnv
from oa_rl_core.task.rules import Outcome
from oa_rl_core.worlds.sampler import episode_world

_MILLISECONDS_PER_DECISION = 80
_MOST_FRAMES = 2000


def _placed(points: np.ndarray, pose: Pose) -> np.ndarray:
    cos, sin = math.cos(pose.heading), math.sin(pose.heading)
    return np.asarray(points @ [[cos, sin], [-sin, cos]] + pose[:2])


class _Display:
    """The world from above, beside what the policy sees and values."""

    def __init__(self, config: RunConfig, episode: int) -> None:
        self._config = config
        figure = Figure((7.2, 4.2), dpi=90)
        self._canvas = FigureCanvasAgg(figure)
        self._map = figure.add_axes((0.01, 0.02, 0.56, 0.9))
        draw_world(self._map, config, episode_world(config, config.seed, episode - 1))
        self._map.margins(0.2)
        self._map.autoscale_view()
        self._map.set(xticks=[], yticks=[], xlabel="", autoscale_on=False)
        self._fan = Polygon([(0, 0)], color=BLUE, alpha=0.12, linewidth=0)
        self._robot = Polygon([(0, 0)], color=ROBOT, zorder=5)
        self._map.add_patch(self._fan)
        self._map.add_patch(self._robot)
        (self._trail,) = self._map.plot([], [], color=GREY)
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

    def frame(self, episode: int, path: list[Pose], state: Singles, values: Singles) -> Image.Image:
        perception, pose = self._config.perception, path[-1]
        sectors, strips = state[perception.layout["sectors"]], state[perception.layout["strips"]]
        angles = np.radians(sector_edges(self._config)).repeat(2)[1:-1]
        radii = sectors.repeat(2) * perception.max_range
        rim = np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])
        self._fan.set_xy(_placed(np.vstack([(0, 0), rim]), pose))
        self._robot.set_xy(_placed(np.array(self._config.robot.outline), pose))
        self._trail.set_data(*np.transpose(path)[:2])
        for bars, heights in zip(self._bars, (sectors, strips, values), strict=True):
            for bar, height in zip(bars, heights, strict=True):
                bar.set_height(height)
        for action, bar in enumerate(self._bars[-1]):
            bar.set_color(OUTCOME_COLOURS[Outcome.GOAL] if action == values.argmax() else GREY)
        self._map.set_title(f"Episode {episode}, step {len(path) - 1}", loc="left", fontsize=10)
        self._canvas.draw()
        return Image.fromarray(np.array(self._canvas.buffer_rgba())[..., :3])

    def keep(self, path: list[Pose], outcome: Outcome) -> None:
        self._map.plot(*np.transpose(path)[:2], color=OUTCOME_COLOURS[outcome])


def _frames(config: RunConfig, policy: Policy) -> Iterator[Image.Image]:
    environment, agent, display = OaRlEnv(config), greedy_agent(config, policy), _Display(config, 1)
    controller = AgentController(config, agent)
    for episode in range(1, config.episodes + 1):
        if episode > 1 and config.world.is_sampled:
            display = _Display(config, episode)
        path = []
        for step in play_episode(environment, controller, Episode(config.seed, episode - 1)):
            path.append(step.pose)
            if step.outcome != Outcome.RUNNING:
                display.keep(path, step.outcome)
            yield display.frame(episode, path, step.readings, agent.values(step.readings))


def animate(config: RunConfig, policy: Policy) -> bytes:
    """A GIF of greedy episodes on the embedded simulator, a frame for each decision."""
    first, *rest = (
        frame.quantize(64, Image.Quantize.FASTOCTREE)
        for frame in itertools.islice(_frames(config, policy), _MOST_FRAMES)
    )
    gif = io.BytesIO()
    first.save(
        gif, "GIF", save_all=True, append_images=rest, duration=_MILLISECONDS_PER_DECISION, loop=0
    )
    return gif.getvalue()
