"""Score navigators by the BARN benchmark's protocol."""

import functools
from typing import Annotated

import numpy as np
import typer

from oa_rl.cli.common import Json, Robot, Seed, Sim, print_result
from oa_rl.cli.progress import with_progress
from oa_rl.navigator_plans import navigator_and_config
from oa_rl.simulators import check_simulator, open_simulator
from oa_rl_core.config.files import user_path
from oa_rl_core.navigation.barn import barn_score, cross, find_worlds, timed_seconds
from oa_rl_core.navigation.controllers import is_classical
from oa_rl_core.navigation.evaluation import score_drives
from oa_rl_core.simulation.interface import View
from oa_rl_core.task.rules import Outcome

_TEST_SET_STRIDE = 6


def barn(
    controllers: Annotated[
        list[str], typer.Argument(metavar="CONTROLLER...", help="A navigate policy, dwa or mppi.")
    ],
    data: Annotated[str, typer.Option(metavar="FOLDER", help="A clone of the-barn-challenge.")],
    sim: Sim = None,
    robot: Robot = None,
    seed: Seed = None,
    test_set: Annotated[
        bool | None,
        typer.Option("--test-set/--all", help="Every sixth world. Default: in Gazebo only."),
    ] = None,
    as_json: Json = False,
) -> None:
    entrants = {
        name: navigator_and_config(
            name, sim=sim, seed=seed, robot=robot or ("jackal" if is_classical(name) else None)
        )
        for name in controllers
    }
    _, config = entrants[controllers[0]]
    check_simulator(config, View())
    is_test_set = config.sim == "gazebo" if test_set is None else test_set
    worlds = find_worlds(user_path(data), _TEST_SET_STRIDE if is_test_set else 1)
    results, opener = {}, functools.partial(open_simulator, view=View())
    for name, (navigator, config) in entrants.items():
        crossings = (cross(world, navigator, config, opener) for world in worlds)
        played = list(with_progress(crossings, len(worlds)))
        arrived = [timed_seconds(one) for one in played if one.outcome == Outcome.GOAL]
        results[name] = score_drives(played) | {
            "score": round(float(np.mean(list(map(barn_score, worlds, played)))), 4),
            "mean_seconds": round(float(np.mean(arrived)), 2) if arrived else None,
            "failed": [
                w.number
                for w, one in zip(worlds, played, strict=True)
                if one.outcome != Outcome.GOAL
            ],
        }
    width = max(map(len, results))
    lines = [
        f"{len(worlds)} worlds. Wheels do not skid here, so published scores are not comparable",
        f"{'':<{width}}  goal_pct  collision_pct   score",
        *(
            f"{name:<{width}}{row['goal_pct']:10.1f}{row['collision_pct']:15.1f}{row['score']:8.4f}"
            for name, row in results.items()
        ),
    ]
    print_result(results, lines, as_json)
