"""The command that shows a world."""

from typing import Annotated

import typer

from oa_rl.cli.common import Json, Robot, Seed, print_result
from oa_rl.options import HELP


def world(
    world: Annotated[str, typer.Argument(help=HELP["world"], metavar="NAME|FILE")],
    out: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="A PNG, SVG or PDF. Default: NAME.world.png."),
    ] = None,
    robot: Robot = None,
    seed: Seed = None,
    as_json: Json = False,
) -> None:
    """Check a world, and draw it with its first episodes' starts and goals."""
    from oa_rl import world_commands

    print_result(*world_commands.draw(world, out, robot, seed), as_json)
