"""The commands that train one policy."""

import contextlib
import functools
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from oa_rl.cli.common import (
    Gui,
    Json,
    Robot,
    Seed,
    Sim,
    Speed,
    Task,
    World,
    given_options,
    option,
    print_result,
)
from oa_rl.compile_ahead import navigator_compiled_meanwhile
from oa_rl.graph import simulation_graph
from oa_rl.options import HELP
from oa_rl.plans import (
    Options,
    Plan,
    check_ros_is_installed,
    plan_resuming,
    plan_training,
)
from oa_rl.processes import run_graph
from oa_rl.simulators import simulator_unless_compiled
from oa_rl_core.errors import RunError
from oa_rl_core.runs.measures import describe_run, summarise
from oa_rl_core.runs.progress import show_progress, to_stderr
from oa_rl_core.signals import interrupt_once

Rviz = Annotated[bool, typer.Option("--rviz", help=HELP["rviz"] + " Implies --ros.")]
Record = Annotated[bool, typer.Option("--record", help="Record a ROS bag. Implies --ros.")]
Tensorboard = Annotated[bool, typer.Option("--tensorboard", help=HELP["tensorboard"])]
Ros = Annotated[
    bool, typer.Option("--ros", help="Train through the ROS 2 nodes, as the launch file does.")
]


if TYPE_CHECKING:
    from oa_rl_core.training.job import Job


def _play(plan: Plan, build_job: Callable[[], "Job"]) -> dict[str, Any]:
    from oa_rl_core.training.job import play

    with contextlib.ExitStack() as stack:
        if plan.config.navigates:
            to_stderr("Preparing the worlds")
            stack.enter_context(navigator_compiled_meanwhile())
        simulator = stack.enter_context(simulator_unless_compiled(plan.config, plan.view))
        play(job := build_job(), simulator)
    return job.result()


def train(
    task: Task = None,
    actions: Annotated[str | None, option("actions", "N")] = None,
    transfer: Annotated[str | None, option("transfer", "NAME")] = None,
    replay: Annotated[bool | None, typer.Option(help=HELP["replay"], show_default=False)] = None,
    learner: Annotated[str | None, option("learner", "NAME")] = None,
    source: Annotated[str | None, option("source", "FILE|RUN")] = None,
    sim: Sim = None,
    world: World = None,
    robot: Robot = None,
    episodes: Annotated[
        str | None,
        typer.Option(
            metavar="N",
            help="How many episodes (attempts to reach the goal) the thesis task trains for. "
            "Default: 7000 with six actions, and otherwise 3900.",
        ),
    ] = None,
    steps: Annotated[str | None, option("steps", "N")] = None,
    seed: Seed = None,
    out: Annotated[str | None, option("out", "FOLDER")] = None,
    config: Annotated[str | None, option("config", "FILE")] = None,
    gui: Gui = False,
    speed: Speed = None,
    rviz: Rviz = False,
    record: Record = False,
    tensorboard: Tensorboard = False,
    ros: Ros = False,
    as_json: Json = False,
) -> None:
    options = given_options(locals())
    result = _learn(options, ros, functools.partial(plan_training, options, "embedded", to_stderr))
    print_result(result, describe_run(result), as_json)


def resume(
    resume: Annotated[str, typer.Argument(metavar="RUN", help="The stopped run's folder.")],
    gui: Gui = False,
    speed: Speed = None,
    rviz: Rviz = False,
    record: Record = False,
    tensorboard: Tensorboard = False,
    ros: Ros = False,
    as_json: Json = False,
) -> None:
    options = given_options(locals())
    say = functools.partial(print, file=sys.stderr if as_json else sys.stdout, flush=True)
    result = _learn(options, ros, functools.partial(plan_resuming, options, to_stderr, say))
    print_result(result, describe_run(result), as_json)


def _learn(
    options: Options, through_ros: bool, make_plan: Callable[[bool], Plan]
) -> dict[str, Any]:
    through_ros = through_ros or bool(options.get("rviz") or options.get("record"))
    if through_ros:
        check_ros_is_installed()
    with interrupt_once():
        plan = make_plan(through_ros)
        from oa_rl_core.training.recording import TrainingJob
        from oa_rl_core.training.run import stopping

        folder = plan.folder
        assert folder
        with stopping(folder, to_stderr):
            if not through_ros:
                return _play(plan, lambda: TrainingJob(folder, show_progress()))
            run_graph(simulation_graph(plan, prints_result=False))
    result = summarise(folder) if folder.report.exists() else {"episodes": 0}
    if result["episodes"] < plan.config.episodes:
        raise RunError(f"control_agent was stopped after {result['episodes']} episodes")
    return result
