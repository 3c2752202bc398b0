"""The commands that train and score one policy."""

import functools
import sys
from typing import Annotated

import typer

from oa_rl.cli.common import (
    Episodes,
    Gui,
    Json,
    Policy,
    Robot,
    Seed,
    Sim,
    Speed,
    World,
    option,
    print_result,
)
from oa_rl.options import HELP

Rviz = Annotated[bool, typer.Option("--rviz", help=HELP["rviz"] + " Implies --ros.")]
Record = Annotated[bool, typer.Option("--record", help="Write a bag. Implies --ros.")]
Ros = Annotated[bool, typer.Option("--ros", help="Train through the ROS 2 nodes.")]


def train(
    actions: Annotated[str | None, option("actions", "N")] = None,
    transfer: Annotated[str | None, option("transfer", "NAME")] = None,
    replay: Annotated[bool | None, typer.Option(help=HELP["replay"], show_default=False)] = None,
    learner: Annotated[str | None, option("learner", "NAME")] = None,
    source: Annotated[str | None, option("source", "FILE|RUN")] = None,
    sim: Sim = None,
    world: World = None,
    robot: Robot = None,
    episodes: Annotated[str | None, option("episodes", "N")] = None,
    seed: Seed = None,
    out: Annotated[str | None, option("out", "FOLDER")] = None,
    config: Annotated[str | None, option("config", "FILE")] = None,
    gui: Gui = False,
    speed: Speed = None,
    rviz: Rviz = False,
    record: Record = False,
    ros: Ros = False,
    as_json: Json = False,
) -> None:
    """Train a policy, and write it with its episodes and a report to a run's folder."""
    options = {name: value for name, value in locals().items() if name in HELP}
    from oa_rl import commands
    from oa_rl_core.runs.measures import describe_run

    result = commands.train(options, ros)
    print_result(result, describe_run(result), as_json)


def resume(
    resume: Annotated[str, typer.Argument(metavar="RUN", help="A run's folder.")],
    gui: Gui = False,
    speed: Speed = None,
    rviz: Rviz = False,
    record: Record = False,
    ros: Ros = False,
    as_json: Json = False,
) -> None:
    """Go on with a run that was stopped, from its last checkpoint."""
    options = {name: value for name, value in locals().items() if name in HELP}
    from oa_rl import commands
    from oa_rl_core.runs.measures import describe_run

    say = functools.partial(print, file=sys.stderr if as_json else sys.stdout, flush=True)
    result = commands.resume(options, ros, say)
    print_result(result, describe_run(result), as_json)


def evaluate(
    policy: Policy,
    episodes: Episodes = "1000",
    seed: Seed = None,
    sim: Sim = None,
    world: World = None,
    robot: Robot = None,
    gui: Gui = False,
    speed: Speed = None,
    as_json: Json = False,
) -> None:
    """Score a policy: greedy, with no learning, by default in the task it was trained for."""
    options = {name: value for name, value in locals().items() if name in HELP}
    from oa_rl import commands
    from oa_rl_core.runs.measures import describe_score

    result = commands.evaluate(options)
    print_result(result, describe_score(result), as_json)


def show(
    policy: Policy,
    episodes: Episodes = "5",
    seed: Seed = None,
    world: World = None,
    out: Annotated[
        str | None, typer.Option(metavar="FILE", help="Default: beside the policy.")
    ] = None,
) -> None:
    """Make an animated GIF of a policy's greedy episodes."""
    options = {name: value for name, value in locals().items() if name in HELP}
    from oa_rl import commands

    print(commands.show(options))
