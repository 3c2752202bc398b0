"""The results of `oa-rl eval` and `oa-rl barn` from Python, for any controller of a navigator."""

import functools
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from oa_rl.lineup import navigator_lineup
from oa_rl.lineup_scores import Scores, score_lineup
from oa_rl.navigator_plans import navigator_and_config
from oa_rl.simulators import check_simulator, open_simulator
from oa_rl_core.config.files import user_path
from oa_rl_core.config.run import RunConfig
from oa_rl_core.errors import InputError
from oa_rl_core.navigation import Navigator
from oa_rl_core.navigation.barn import cross, find_worlds, score_crossings
from oa_rl_core.navigation.controllers import AnyController, is_classical
from oa_rl_core.navigation.evaluation import Drive
from oa_rl_core.simulation.interface import View

TEST_SET_STRIDE = 6
_open_unwatched = functools.partial(open_simulator, view=View())


def evaluate_together(
    controllers: Mapping[str, AnyController],
    robot: Any = None,
    episodes: int = 1000,
    has_map: bool = True,
    out: str | Path | None = None,
    **settings: Any,
) -> Scores:
    """Each controller's scores on the same episodes, under the name that it is given.

    `out` is a folder for the page and the table of `oa-rl eval --out`. `settings` are such as
    `world`, `seed` and `sim`.
    """
    if not (isinstance(controllers, Mapping) and all(isinstance(n, str) for n in controllers)):
        raise InputError("controllers: give each a name, as in {'mine': act, 'dwa': 'dwa'}")
    options = settings | {"robot": robot, "episodes": episodes}
    return score_lineup(navigator_lineup(controllers, options, has_map), out)


def evaluate(
    controller: AnyController,
    robot: Any = None,
    episodes: int = 1000,
    has_map: bool = True,
    out: str | Path | None = None,
    **settings: Any,
) -> dict[str, Any]:
    """What `oa-rl eval --json` prints. The other arguments are those of `evaluate_together`."""
    is_named = isinstance(controller, str | Path)
    name = str(controller) if is_named else getattr(controller, "__name__", "controller")
    return evaluate_together({name: controller}, robot, episodes, has_map, out, **settings)[name]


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
