"""The commands that prepare for a physical robot."""

from typing import Annotated

import typer

from oa_rl.cli.common import (
    Episodes,
    Gui,
    Json,
    Policy,
    Robot,
    Seed,
    World,
    option,
    print_result,
)
from oa_rl.options import HELP


def rehearse(
    policy: Policy,
    driver: Annotated[str, option("driver", "NAME|FILE")],
    episodes: Episodes = "20",
    seed: Seed = None,
    sim: Annotated[str, typer.Option(metavar="NAME", help="gazebo or embedded.")] = "gazebo",
    world: World = None,
    robot: Robot = None,
    gui: Gui = False,
    as_json: Json = False,
) -> None:
    """Run the robot's whole graph in real time, with a simulator in place of its driver."""
    options = {name: value for name, value in locals().items() if name in HELP}
    from oa_rl import robot_commands

    print_result(*robot_commands.rehearse(options), as_json)


def colour(
    photo: Annotated[str, typer.Argument(help="A photo with the goal in its middle.")],
    as_json: Json = False,
) -> None:
    """Pick the goal's colour range, for a driver preset."""
    from oa_rl import robot_commands

    print_result(*robot_commands.colour(photo), as_json)
