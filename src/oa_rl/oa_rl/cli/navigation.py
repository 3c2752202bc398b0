"""Score navigators by the BARN benchmark's protocol."""

from typing import Annotated

import typer

from oa_rl import scoring
from oa_rl.cli.common import Json, Robot, Seed, Sim, print_result
from oa_rl.cli.progress import with_progress


def barn(
    controllers: Annotated[
        list[str],
        typer.Argument(
            metavar="CONTROLLER",
            help="Policies for the navigate task, or the planners dwa and mppi.",
        ),
    ],
    data: Annotated[
        str,
        typer.Option(
            metavar="FOLDER", help="Your clone of the repository Daffan/the-barn-challenge."
        ),
    ],
    sim: Sim = None,
    robot: Robot = None,
    seed: Seed = None,
    test_set: Annotated[
        bool | None,
        typer.Option(
            "--test-set/--all",
            help="Drive in every sixth world, or in all 300. "
            "Default: every sixth in Gazebo, and otherwise all.",
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    for name in controllers:  # A wrong name is refused before the first one drives.
        scoring.barn_entrant(name, robot, sim=sim, seed=seed)
    every = None if test_set is None else scoring.TEST_SET_STRIDE if test_set else 1
    results = {
        name: scoring.barn(name, data, robot, every, with_progress, sim=sim, seed=seed)
        for name in controllers
    }
    worlds = results[controllers[0]]["episodes"]
    width = max(map(len, results))
    lines = [
        f"{worlds} worlds. Wheels do not skid here, so published scores are not comparable",
        f"{'':<{width}}  goal_pct  collision_pct   score",
        *(
            f"{name:<{width}}{row['goal_pct']:10.1f}{row['collision_pct']:15.1f}{row['score']:8.4f}"
            for name, row in results.items()
        ),
    ]
    print_result(results, lines, as_json)
