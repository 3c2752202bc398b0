"""Score a navigator: in a world of the user's, or by the BARN benchmark's protocol."""

import functools
import itertools
from collections.abc import Iterable, Iterator
from typing import Annotated

import numpy as np
import typer

from oa_rl import scoring
from oa_rl.cli.common import Json, Printed, Robot, Seed, Sim, print_result
from oa_rl.navigator_plans import navigator_and_config
from oa_rl.plans import Options, take_view
from oa_rl.simulators import check_simulator, open_simulator
from oa_rl_core.navigation.evaluation import Drive, drives, score_drives
from oa_rl_core.runs.measures import describe_score
from oa_rl_core.runs.progress import show_progress, to_stderr
from oa_rl_core.signals import interrupt_once
from oa_rl_core.worlds.checks import check_world


def _with_progress(played: Iterable[Drive], total: int) -> Iterator[Drive]:
    progress, outcomes = show_progress(), []
    try:
        with interrupt_once():
            for one in played:
                outcomes.append(one.outcome)
                progress.update(np.array(outcomes), total)
                yield one
    finally:
        progress.close()


def evaluate_navigator(options: Options, has_map: bool) -> Printed:
    flags = dict(options)
    view = take_view(flags)
    navigator, config = navigator_and_config(flags.pop("policy"), **flags)
    check_simulator(config, view)
    for remark in check_world(config, flags.get("world")):
        to_stderr(remark)
    played = drives(config, navigator, has_map, functools.partial(open_simulator, view=view))
    result = score_drives(list(_with_progress(played, config.episodes)))
    figures = [f"{key:<13} {result[key]}" for key in itertools.dropwhile("spl".__ne__, result)]
    return result, [*describe_score(result), *figures]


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
    for name in controllers:  # A wrong name is refused before the first one drives.
        scoring.barn_entrant(name, robot, sim=sim, seed=seed)
    every = None if test_set is None else scoring.TEST_SET_STRIDE if test_set else 1
    results = {
        name: scoring.barn(name, data, robot, every, _with_progress, sim=sim, seed=seed)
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
