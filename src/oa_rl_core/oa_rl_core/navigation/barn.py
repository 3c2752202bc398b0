"""The protocol of the BARN challenge (Xu et al.), on the worlds in a clone of its repository."""

import contextlib
import itertools
import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from oa_rl_core.config.navigation import PERIOD
from oa_rl_core.config.run import RunConfig
from oa_rl_core.errors import InputError
from oa_rl_core.geometry import Pose
from oa_rl_core.navigation.evaluation import (
    Drive,
    NavigatorController,
    OpenSimulator,
    drive,
    score_drives,
)
from oa_rl_core.navigation.navigator import Navigator
from oa_rl_core.simulation.interface import Episode, Readings
from oa_rl_core.task.controller import Step
from oa_rl_core.task.navigate.driving import NavigationEnvironment
from oa_rl_core.task.rules import Outcome

START, GOAL = Pose(-2.25, 3.0, 1.57), (-2.25, 13.0)
_ARRIVAL, _CLOCK_STARTS_AT = 1.0, 0.1  # Metres from the goal, and from the start.
_TIME_LIMIT = 100.0
_REFERENCE_SPEED = 2.0


class BarnWorld(NamedTuple):
    number: int
    file: Path
    optimal_seconds: float


def _reference_length(path_file: Path) -> float:
    try:
        cells = np.load(path_file).astype(np.float64).reshape(-1, 2)
    except (OSError, ValueError, EOFError):
        raise InputError(f"data: {path_file} is missing, or is not a path") from None
    points = [START[:2], *(0.15 * cells + (-4.575, 5.075)).tolist(), GOAL]
    return sum(itertools.starmap(math.dist, itertools.pairwise(points)))


def find_worlds(clone: Path, every: int = 1) -> list[BarnWorld]:
    """Those of the 300 that the folder holds, and whose number is a multiple of `every`."""
    inner = clone / "jackal_helper/worlds/BARN"
    folder = inner if inner.is_dir() else clone
    files = {n: folder / f"world_{n}.world" for n in range(0, 300, every)}
    worlds = [
        BarnWorld(
            n, file, _reference_length(folder / f"path_files/path_{n}.npy") / _REFERENCE_SPEED
        )
        for n, file in files.items()
        if file.is_file()
    ]
    if not worlds:
        raise InputError(f"data: {clone} has no world_N.world; give a clone of the-barn-challenge")
    return worlds


class _BarnEnvironment(NavigationEnvironment):
    """The start's heading is fixed, and the robot need not stop at the goal."""

    def start_of(self, episode: Episode) -> Pose:
        super().start_of(episode)
        return START

    def begin_episode(self, episode: Episode) -> Step:
        self._waited = self._clock = 0
        return super().begin_episode(episode)

    def outcome(self, true: Readings) -> Outcome:
        if self._clock or math.dist(true.pose[:2], START[:2]) >= _CLOCK_STARTS_AT:
            self._clock += 1
        else:
            self._waited += 1
        if true.bumped:
            return Outcome.COLLISION
        if max(self._clock, self._waited) * PERIOD >= _TIME_LIMIT:
            return Outcome.TIMEOUT
        return Outcome.GOAL if math.dist(true.pose[:2], GOAL) <= _ARRIVAL else Outcome.RUNNING


def timed_seconds(played: Drive) -> float:
    """From the last step within 0.1 m of the start, so that rounding never favours the robot."""
    has_left = np.linalg.norm(played.poses[:, :2] - START[:2], axis=1) >= _CLOCK_STARTS_AT
    return played.seconds - PERIOD * max(int(has_left.argmax()) - 1, 0)


def barn_score(world: BarnWorld, played: Drive) -> float:
    optimal = world.optimal_seconds
    clipped = min(max(timed_seconds(played), 2 * optimal), 8 * optimal)
    return (played.outcome == Outcome.GOAL) * optimal / clipped


def score_crossings(worlds: list[BarnWorld], played: list[Drive]) -> dict[str, Any]:
    arrived = [timed_seconds(one) for one in played if one.outcome == Outcome.GOAL]
    pairs = list(zip(worlds, played, strict=True))
    return score_drives(played) | {
        "score": round(float(np.mean(list(itertools.starmap(barn_score, pairs)))), 4),
        "mean_seconds": round(float(np.mean(arrived)), 2) if arrived else None,
        "failed": [world.number for world, one in pairs if one.outcome != Outcome.GOAL],
    }


def cross(
    world: BarnWorld, navigator: Navigator, config: RunConfig, open_simulator: OpenSimulator
) -> Drive:
    places = {"sdf": world.file, "starts": [START[:2]], "goal": {"at": GOAL}}
    task = config.with_changes(world=places, robot=navigator.task.robot)
    with contextlib.closing(open_simulator(task)) as simulator:
        controller = NavigatorController(navigator, has_map=False)
        return drive(
            _BarnEnvironment(task, simulator), controller, Episode(task.seed, world.number)
        )
