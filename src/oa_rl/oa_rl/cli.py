"""The `oa-rl` command."""

import json
import sys
from collections.abc import Iterable
from typing import Annotated, Any

import typer

from oa_rl.options import HELP

app = typer.Typer(
    help="A Pioneer 3-DX learns to reach a goal past obstacles.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _option(name: str, metavar: str) -> Any:
    """Values stay text, so that the same checks and messages serve flags, files and launch."""
    return typer.Option(f"--{name}", help=HELP[name], metavar=metavar, show_default=False)


Sim = Annotated[str | None, _option("sim", "NAME")]
World = Annotated[str | None, _option("world", "NAME|FILE")]
Robot = Annotated[str | None, _option("robot", "NAME|FILE")]
Seed = Annotated[str | None, _option("seed", "N")]
Speed = Annotated[str | None, _option("speed", "FACTOR")]
Policy = Annotated[str, typer.Argument(help=HELP["policy"], metavar="POLICY_OR_RUN")]
Episodes = Annotated[str, typer.Option(help=HELP["episodes"], metavar="N")]
Gui = Annotated[bool, typer.Option("--gui", help=HELP["gui"])]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON, and nothing else.")]


def _print(result: dict[str, Any], lines: Iterable[str], as_json: bool) -> None:
    print(json.dumps(result, indent=2) if as_json else "\n".join(lines))


@app.command()
def train(
    actions: Annotated[str | None, _option("actions", "N")] = None,
    transfer: Annotated[str | None, _option("transfer", "NAME")] = None,
    replay: Annotated[bool | None, typer.Option(help=HELP["replay"], show_default=False)] = None,
    learner: Annotated[str | None, _option("learner", "NAME")] = None,
    source: Annotated[str | None, _option("source", "FILE|RUN")] = None,
    sim: Sim = None,
    world: World = None,
    robot: Robot = None,
    episodes: Annotated[str | None, _option("episodes", "N")] = None,
    seed: Seed = None,
    out: Annotated[str | None, _option("out", "FOLDER")] = None,
    config: Annotated[str | None, _option("config", "FILE")] = None,
    gui: Gui = False,
    speed: Speed = None,
    rviz: Annotated[bool, typer.Option("--rviz", help=HELP["rviz"] + " Implies --ros.")] = False,
    record: Annotated[bool, typer.Option("--record", help="Write a bag. Implies --ros.")] = False,
    ros: Annotated[bool, typer.Option("--ros", help="Train through the ROS 2 nodes.")] = False,
    as_json: Json = False,
) -> None:
    """Train a policy, and write it with its episodes and a report to a run's folder."""
    options = {name: value for name, value in locals().items() if name in HELP}
    from oa_rl import commands
    from oa_rl_core.runs.measures import describe_run

    result = commands.train(options, ros)
    _print(result, describe_run(result), as_json)


@app.command("eval")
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
    _print(result, describe_score(result), as_json)


@app.command()
def study(
    name: Annotated[
        str, typer.Argument(metavar="NAME|FILE", help="thesis, a sweep, or a YAML file.")
    ],
    out: Annotated[
        str | None, typer.Option(metavar="FOLDER", help="Give it again to go on after a stop.")
    ] = None,
    scenarios: Annotated[
        str | None, typer.Option(metavar="N", help="Overrides the file's.")
    ] = None,
    workers: Annotated[str | None, typer.Option(metavar="N", help="Default: all cores.")] = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Run experiments over paired scenarios, and write their statistics and a report."""
    from oa_rl import study_commands

    _print(*study_commands.study(name, out, scenarios, workers, cluster), as_json)


@app.command()
def compare(
    runs: Annotated[
        list[str], typer.Argument(help="Runs, or folders of runs; the baseline first.")
    ],
    out: Annotated[str | None, typer.Option(metavar="FOLDER", help="Also write a report.")] = None,
    threshold: Annotated[str, typer.Option(metavar="PCT", help="The success to reach.")] = "70",
    as_json: Json = False,
) -> None:
    """Apply a study's statistics to finished runs, paired by their seeds."""
    from oa_rl import study_commands

    _print(*study_commands.compare(runs, out, threshold), as_json)


@app.command()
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
    from oa_rl import robot_commands

    print(robot_commands.show(options))


@app.command()
def rehearse(
    policy: Policy,
    driver: Annotated[str, _option("driver", "NAME|FILE")],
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

    _print(*robot_commands.rehearse(options), as_json)


@app.command()
def colour(
    photo: Annotated[str, typer.Argument(help="A photo with the goal in its middle.")],
    as_json: Json = False,
) -> None:
    """Pick the goal's colour range, for a driver preset."""
    from oa_rl import robot_commands

    _print(*robot_commands.colour(photo), as_json)


def main(arguments: list[str] | None = None) -> int:
    """Return the exit status: 2 for wrong input, 1 for a failed run, 130 if interrupted."""
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        return int(app(arguments or ["--help"], prog_name="oa-rl", standalone_mode=False) or 0)
    except Exception as error:
        from oa_rl_core.errors import InputError, OaRlError

        is_usage_error = hasattr(error, "format_message")  # Typer's own copy of Click raises it.
        if not (is_usage_error or isinstance(error, OaRlError | OSError)):
            raise
        message = error.format_message() if hasattr(error, "format_message") else str(error)
        print(f"error: {message}", file=sys.stderr)
        return 2 if is_usage_error or isinstance(error, InputError) else 1
