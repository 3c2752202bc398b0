"""The results of `oa-rl eval` and `oa-rl barn` from Python, for any controller of a navigator."""

import functools
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from oa_rl.navigator_plans import navigator_and_config
from oa_rl.simulators import check_simulator, open_simulator
from oa_rl_core.config.files import user_path
from oa_rl_core.config.run import RunConfig
from oa_rl_core.errors import InputError
from oa_rl_core.navigation import Navigator
from oa_rl_core.navigation.barn import cross, find_worlds, score_crossings
from oa_rl_core.navigation.controllers import AnyController, is_classical
from oa_rl_core.navigation.evaluation import Drive, drives, score_drives
from oa_rl_core.runs.progress import to_stderr
from oa_rl_core.simulation.interface import View
from oa_rl_core.worlds.checks import check_world

TEST_SET_STRIDE = 6
_open_unwatched = functools.partial(open_simulator, view=View())


def evaluate(
    controller: AnyController,
    robot: Any = None,
    episodes: int = 1000,
    has_map: bool = True,
    **settings: Any,
) -> dict[str, Any]:
    """What `oa-rl eval --json` prints. `settings` are such as `world`, `seed` and `sim`."""
    navigator, config = navigator_and_config(controller, robot=robot, episodes=episodes, **settings)
    for remark in check_world(config, settings.get("world")):
        to_stderr(remark)
    return score_drives(list(drives(config, navigator, has_map, _open_unwatched)))


def barn_entrant(
    controller: AnyController, robot: Any, **settings: Any
) -> tuple[Navigator, RunConfig]:
    """A controller that has no robot of its own gets the challenge's."""
    if robot is None and (callable(controller) or is_classical(controller)):
        robot = "jackal"
    navigator, config = navigator_and_config(controller, robot=robot, **settings)
    check_simulator(config, View())
    return navigator, config


def barn(
    controller: AnyController,
    data: str | Path,
    robot: Any = None,
    every: int | None = None,
    progress: Callable[[Iterable[Drive], int], Iterable[Drive]] | None = None,
    **settings: Any,
) -> dict[str, Any]:
    """What `oa-rl barn --json` prints for one controller. `settings` are such as `seed` and `sim`.

    It plays the worlds whose number is a multiple of `every`: by default all, or in Gazebo every
    sixth. `progress` is given the crossings and their count, and passes the crossings on.
    """
    navigator, config = barn_entrant(controller, robot, **settings)
    if every is None:
        every = TEST_SET_STRIDE if config.sim == "gazebo" else 1
    if not isinstance(every, int) or every < 1:
        raise InputError(f"every: give a whole number, 1 or more; got {every!r}")
    worlds = find_worlds(user_path(data), every)
    played = (cross(world, navigator, config, _open_unwatched) for world in worlds)
    return score_crossings(worlds, list(progress(played, len(worlds)) if progress else played))
