"""The `oa-rl` command. Its modules hold the options alone, so that `--help` is quick."""

import itertools
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from oa_rl.cli import abstraction, robot, runs, studies, worlds
from oa_rl.startup import collect_garbage_seldom

app = typer.Typer(
    help="A Pioneer 3-DX learns to reach a goal past obstacles.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
_COMMANDS: dict[str, Callable[..., None]] = {
    "train": runs.train,
    "resume": runs.resume,
    "eval": runs.evaluate,
    "show": runs.show,
    "world": worlds.world,
    "study": studies.study,
    "compare": studies.compare,
    "abstract": abstraction.abstract,
    "rehearse": robot.rehearse,
    "colour": robot.colour,
}
for name, command in _COMMANDS.items():
    app.command(name)(command)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"oa-rl {version('oa_rl')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


@app.command("plan-launch", hidden=True)
def _plan_launch(file: Path) -> None:
    """For the launch files."""
    from oa_rl.launch_plans import plan_launch

    plan_launch(file)


def _refuse_empty(arguments: list[str]) -> None:
    """An empty path would mean the working folder, or none at all."""
    for before, word in itertools.pairwise(["oa-rl", *arguments]):
        if not word or (word.startswith("--") and word.partition("=")[1:] == ("=", "")):
            raise typer.BadParameter(f"it is empty after {word or before}; is a variable unset?")


def main(arguments: list[str] | None = None) -> int:
    """Return the exit status: 2 for wrong input, 1 for a failed run, 130 if interrupted."""
    if arguments is None:
        arguments = sys.argv[1:]
        collect_garbage_seldom()
    try:
        _refuse_empty(arguments)
        return int(app(arguments or ["--help"], prog_name="oa-rl", standalone_mode=False) or 0)
    except Exception as error:
        from oa_rl_core.errors import InputError, OaRlError

        is_usage_error = hasattr(error, "format_message")  # Typer's own copy of Click raises it.
        if not (is_usage_error or isinstance(error, OaRlError | OSError)):
            raise
        message = error.format_message() if hasattr(error, "format_message") else str(error)
        print(f"error: {message}", file=sys.stderr)
        return 2 if is_usage_error or isinstance(error, InputError) else 1
