"""Play navigators in turn through the same episodes, and record them."""

import contextlib
import math
from collections.abc import Generator, Sequence

import numpy as np

from oa_rl_core.config.run import RunConfig
from oa_rl_core.geometry import Pose, compose
from oa_rl_core.navigation.evaluation import (
    Drive,
    NavigatorController,
    OpenSimulator,
    drive,
    simulators,
)
from oa_rl_core.navigation.navigator import IN_THE_WAY, Navigator
from oa_rl_core.perception.mounting import Scan
from oa_rl_core.playback.recording import Frame, Played, Recorder, Recording
from oa_rl_core.simulation.interface import Episode
from oa_rl_core.task.controller import Step
from oa_rl_core.task.navigate.driving import NavigationEnvironment

_MOST_BEAMS = 181


class _Watcher:
    """Only reads the navigator and the environment, so that it changes no score."""

    def __init__(self, navigator: Navigator, environment: NavigationEnvironment) -> None:
        self._navigator, self._environment = navigator, environment
        self._recorder, self._slowed_steps = Recorder(), 0
        self._scan: Scan | None = None
        self._stride = math.ceil(navigator.task.robot.laser.beams / _MOST_BEAMS)

    def watch(self, step: Step) -> None:
        navigator, self._readings = self._navigator, step.readings
        if step.readings.scan is not self._scan:  # A slow laser repeats its scan.
            self._scan = step.readings.scan
            self._laser = compose(step.pose, Pose(navigator.task.robot.laser.x, 0.0, 0.0))
        # While it is held for another reason, the gate's rule is not asked, and `slowed` is old.
        was_asked = step.command and navigator.reason in ("", IN_THE_WAY)
        slowed = float(navigator.state.slowed[0]) if was_asked else 0.0
        self._slowed_steps += slowed > 0
        ranges = step.readings.scan.ranges[:: self._stride].copy()
        seen = navigator.route().copy(), self._environment.moving, slowed, navigator.reason
        self._recorder.add(Frame(self._recorder.steps, step.pose, self._laser, ranges, *seen))

    def recording(self, number: int, driven: Drive) -> Recording:
        figures = {"shortest": driven.shortest, "spl": driven.spl}
        figures["slowed_steps"] = self._slowed_steps
        if driven.least_distance < math.inf:
            figures["least_distance"] = driven.least_distance
            figures["caused_contact"] = int(driven.has_caused_contact)
        readings, recorder = self._readings, self._recorder
        bearings = np.array(readings.scan.bearings[:: self._stride])
        place = readings.world, readings.goal, bearings
        return Recording(
            number + 1, *place, recorder.frames(), driven.outcome, recorder.length, figures
        )


def record_navigators(
    entrants: Sequence[tuple[RunConfig, Navigator]],
    numbers: range,
    has_map: bool,
    open_simulator: OpenSimulator,
) -> Generator[tuple[Played, list[Drive]], None, None]:
    """They share a world, a robot and a seed, and so one simulator. `numbers` count from 0."""
    shared = entrants[0][0]
    controllers = [NavigatorController(navigator, has_map) for _, navigator in entrants]
    with contextlib.closing(simulators(shared, numbers, open_simulator)) as opened:
        for task, simulator, group in opened:
            environments = [
                NavigationEnvironment(config.model_copy(update={"world": task.world}), simulator)
                for config, _ in entrants
            ]
            for number in group:
                played, driven = [], []
                turns = zip(entrants, controllers, environments, strict=True)
                for (_, navigator), controller, environment in turns:
                    watcher, episode = _Watcher(navigator, environment), Episode(task.seed, number)
                    driven.append(drive(environment, controller, episode, watcher.watch))
                    played.append(watcher.recording(number, driven[-1]))
                yield played, driven
