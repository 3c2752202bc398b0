"""Score a navigator: whether it arrives, how directly, how soon, and at what cost."""

import contextlib
import math
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from oa_rl_core.arrays import Doubles
from oa_rl_core.config.navigation import PERIOD
from oa_rl_core.config.run import RunConfig
from oa_rl_core.config.world import World
from oa_rl_core.navigation.navigator import Navigator
from oa_rl_core.runs.measures import score
from oa_rl_core.simulation.interface import Episode, Simulator
from oa_rl_core.task.controller import Command, Controller, Step, play_episode
from oa_rl_core.task.embedded import EmbeddedSimulator
from oa_rl_core.task.navigate.driving import NavigationEnvironment, NavigationReadings
from oa_rl_core.task.rules import Outcome
from oa_rl_core.worlds.sampler import episode_world

OpenSimulator = Callable[[RunConfig], Simulator]


class NavigatorController(Controller):
    """Tells a navigator each episode's goal, and its map if it is to have one."""

    def __init__(self, navigator: Navigator, has_map: bool) -> None:
        self._navigator, self._has_map = navigator, has_map
        self._world: World | None = None
        self.processor_seconds = 0.0  # In this episode's commands.

    def begin_episode(self, number: int, start: Step) -> None:
        if self._has_map and start.readings.world is not self._world:
            self._world = start.readings.world
            self._navigator.set_map(self._world)
        self._navigator.reset()
        self._navigator.set_goal(*start.readings.goal)
        self.processor_seconds = 0.0

    def command(self, readings: NavigationReadings) -> Command:
        began = time.thread_time()
        velocity = self._navigator.command(*readings[:4])
        self.processor_seconds += time.thread_time() - began
        return Command(*velocity)


class Drive(NamedTuple):
    """One episode of a navigator."""

    outcome: Outcome
    poses: Doubles  # The start, and the true pose after each command.
    shortest: float  # The length of the shortest path.
    processor_seconds: float
    has_caused_contact: bool = False
    least_distance: float = math.inf  # To anything that moves.

    @property
    def seconds(self) -> float:
        return (len(self.poses) - 1) * PERIOD

    @property
    def length(self) -> float:
        return float(np.linalg.norm(np.diff(self.poses[:, :2], axis=0), axis=1).sum())

    @property
    def spl(self) -> float:
        """Success weighted by path length (Anderson et al., 2018)."""
        return (self.outcome == Outcome.GOAL) * self.shortest / max(self.length, self.shortest)


def embedded(config: RunConfig) -> Simulator:
    return EmbeddedSimulator(config, seed=config.seed)


def drive(
    environment: NavigationEnvironment,
    controller: NavigatorController,
    episode: Episode,
    watch: Callable[[Step], None] | None = None,
) -> Drive:
    """`watch` is shown the start and each later step, before the next command."""
    steps = []
    for step in play_episode(environment, controller, episode):
        steps.append(step[1:4])
        if watch:
            watch(step)
    poses = np.array([pose for pose, _, _ in steps])
    met = environment.encounters.has_caused_contact, float(environment.encounters.least_distance)
    return Drive(steps[-1][2], poses, environment.shortest, controller.processor_seconds, *met)


def simulators(
    config: RunConfig, numbers: range, open_simulator: OpenSimulator
) -> Generator[tuple[RunConfig, Simulator, Sequence[int]], None, None]:
    """Yield a task, its open simulator and its episodes. Each generated world needs its own."""
    for group in ([n] for n in numbers) if config.world.generate else [numbers]:
        world = (
            episode_world(config, config.seed, group[0]) if config.world.generate else config.world
        )
        task = config.model_copy(update={"world": world})
        with contextlib.closing(open_simulator(task)) as simulator:
            yield task, simulator, group


def drives(
    config: RunConfig, navigator: Navigator, has_map: bool, open_simulator: OpenSimulator = embedded
) -> Iterator[Drive]:
    """Play `config.episodes` episodes."""
    controller = NavigatorController(navigator, has_map)
    with contextlib.closing(simulators(config, range(config.episodes), open_simulator)) as opened:
        for task, simulator, group in opened:
            environment = NavigationEnvironment(task, simulator)
            for number in group:
                yield drive(environment, controller, Episode(config.seed, number))


def score_drives(played: list[Drive]) -> dict[str, Any]:
    """`mean_seconds` is over the episodes that arrived, and None if none did."""
    arrived = [one.seconds for one in played if one.outcome == Outcome.GOAL]
    commands = sum(len(one.poses) - 1 for one in played)
    result = score(np.array([one.outcome for one in played])) | {
        "spl": round(float(np.mean([one.spl for one in played])), 4),
        "mean_seconds": round(float(np.mean(arrived)), 2) if arrived else None,
        "command_ms": round(1000 * sum(one.processor_seconds for one in played) / commands, 3),
    }
    if distances := [one.least_distance for one in played if one.least_distance < math.inf]:
        result["caused_contacts"] = sum(one.has_caused_contact for one in played)
        result["least_distance"] = round(min(distances), 3)
        result["mean_least_distance"] = round(float(np.mean(distances)), 3)
    return result
