"""The options that several commands take, and how a result is printed."""

import json
from collections.abc import Iterable
from typing import Annotated, Any

import typer

from oa_rl.options import HELP

Printed = tuple[dict[str, Any], list[str]]  # For --json, and for a person.


def option(name: str, metavar: str) -> Any:
    """Values stay text, so that the same checks and messages serve flags, files and launch."""
    return typer.Option(
        f"--{name.replace('_', '-')}", help=HELP[name], metavar=metavar, show_default=False
    )


Task = Annotated[str | None, option("task", "NAME")]
Sim = Annotated[str | None, option("sim", "NAME")]
World = Annotated[str | None, option("world", "NAME|FILE")]
Robot = Annotated[str | None, option("robot", "NAME|FILE")]
Seed = Annotated[str | None, option("seed", "N")]
Speed = Annotated[str | None, option("speed", "FACTOR")]
Policy = Annotated[str, typer.Argument(help=HELP["policy"], metavar="POLICY_OR_RUN")]
Episodes = Annotated[str, typer.Option(help=HELP["episodes"], metavar="N")]
Gui = Annotated[bool, typer.Option("--gui", help=HELP["gui"])]
NoMap = Annotated[
    bool, typer.Option("--no-map", help="In the navigate task, drive without a map of the world.")
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON, and nothing else.")]


def print_result(result: dict[str, Any], lines: Iterable[str], as_json: bool) -> None:
    print(json.dumps(result, indent=2) if as_json else "\n".join(lines))


def given_options(arguments: dict[str, Any]) -> dict[str, Any]:
    """Return the arguments of a command that the launch files take too."""
    return {name: value for name, value in arguments.items() if name in HELP}
