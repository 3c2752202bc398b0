"""The `oa-rl` command. It imports only the subcommand that is asked for, so it starts quickly."""

import atexit
import gc
import importlib
import itertools
import sys
from pathlib import Path
from typing import Annotated

import typer

# Each command's function, and what it is for.
_COMMANDS = {
    "train": ("runs.train", "Train a policy, and save it with a report."),
    "resume": ("runs.resume", "Continue a stopped run from its last checkpoint."),
    "eval": ("evaluation.evaluate", "Score policies or planners on the same episodes."),
    "barn": ("navigation.barn", "Score policies or planners on the BARN benchmark."),
    "show": ("show.show", "Make an animated GIF of a policy's or planner's episodes."),
    "export": ("export.export", "Write a policy's network as one ONNX file."),
    "world": ("worlds.world", "Check a world, and plot it with some starts and goals."),
    "study": ("studies.study", "Train several experiments on the same seeds, and compare them."),
    "compare": ("compare.compare", "Compare finished runs statistically, paired by seed."),
    "abstract": ("abstraction.abstract", "Turn thesis policies into a few readable rules."),
    "rehearse": ("robot.rehearse", "Try a deployment in real time on a simulated robot."),
    "doctor": ("doctor.doctor", "Check a live robot's topics, without moving it."),
    "colour": ("robot.colour", "Find the goal's colour range in a photo, for a driver preset."),
}


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"oa-rl {version('oa_rl')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def _plan_launch(file: Path) -> None:
    """For the launch files."""
    from oa_rl.launch_plans import plan_launch

    plan_launch(file)


def _build_app(asked_for: str) -> typer.Typer:
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(help="Teach a wheeled robot to reach a goal past obstacles.")(_options)
    app.command("plan-launch", hidden=True)(_plan_launch)
    for name, (where, purpose) in _COMMANDS.items():
        module, function = f"{__name__}.{where}".rsplit(".", 1)
        command = _options  # A placeholder, which lists the command without importing it.
        if name == asked_for:
            command = getattr(importlib.import_module(module), function)
        app.command(name, help=purpose)(command)
    return app


def _refuse_empty(arguments: list[str]) -> None:
    """An empty path would mean the working folder, or none at all."""
    for before, word in itertools.pairwise(["oa-rl", *arguments]):
        if not word or (word.startswith("--") and word.partition("=")[1:] == ("=", "")):
            raise typer.BadParameter(f"it is empty after {word or before}; is a variable unset?")


def collect_garbage_seldom() -> None:
    """Imports make a million lasting objects, which the collector would search again and again."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def main(arguments: list[str] | None = None) -> int:
    """Return the exit status: 2 for wrong input, 1 for a failed run, 130 if interrupted."""
    if arguments is None:
        arguments = sys.argv[1:]
        collect_garbage_seldom()
    try:
        _refuse_empty(arguments)
        app = _build_app(arguments[0] if arguments else "")
        return int(app(arguments or ["--help"], prog_name="oa-rl", standalone_mode=False) or 0)
    except Exception as error:
        from oa_rl_core.errors import InputError, OaRlError

        is_usage_error = hasattr(error, "format_message")  # Typer's own copy of Click raises it.
        if not (is_usage_error or isinstance(error, OaRlError | OSError)):
            raise
        message = error.format_message() if hasattr(error, "format_message") else str(error)
        print(f"error: {message}", file=sys.stderr)
        return 2 if is_usage_error or isinstance(error, InputError) else 1
