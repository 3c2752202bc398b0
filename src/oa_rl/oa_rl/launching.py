"""Turn the graph into `launch_ros` nodes, for the launch files."""

import atexit
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.logging import get_logger
from launch_ros.actions import Node

from oa_rl.graph import AGENT, SECONDS_TO_STOP, Graph, NodeSpec
from oa_rl.options import EVAL_OPTIONS, HELP, TRAIN_OPTIONS
from oa_rl.plans import Options, plan_evaluation, plan_training
from oa_rl_core.errors import InputError, RunError, suggest
from oa_rl_core.simulation.interface import has_display

_LAUNCH_OWN_ARGUMENTS = ("launch-prefix", "launch-prefix-filter")


def training_description() -> LaunchDescription:
    def build(options: Options) -> Graph:
        return Graph(plan_training(options, "gazebo", get_logger("oa_rl").info))

    return _describe("train.launch.py", TRAIN_OPTIONS, build)


def evaluation_description() -> LaunchDescription:
    def build(options: Options) -> Graph:
        if "policy" not in options:
            raise InputError("policy: give policy:=FILE, or a run's folder")
        options = {"sim": "gazebo", "speed": 1, "episodes": 10} | options
        is_gazebo = str(options["sim"]).lower() == "gazebo"
        return Graph(plan_evaluation({"gui": is_gazebo and has_display()} | options))

    return _describe("eval.launch.py", EVAL_OPTIONS, build)


def _describe(
    file: str, names: Sequence[str], build: Callable[[Options], Graph]
) -> LaunchDescription:
    def start(context: LaunchContext) -> list[Node]:
        # Where another launch file includes this one, the command line's arguments are its own.
        if any(Path(word).name == file for word in sys.argv):
            _refuse_unknown(context.argv, names)
        given = context.launch_configurations
        graph = build({name: given[name] for name in names if given[name]})
        atexit.register(graph.close)
        get_logger("oa_rl").info(f"Topics are under {graph.namespace}")
        return [_node(spec, graph.namespace) for spec in graph.nodes]

    arguments = [DeclareLaunchArgument(n, default_value="", description=HELP[n]) for n in names]
    return LaunchDescription([*arguments, OpaqueFunction(function=start)])


def _refuse_unknown(arguments: Sequence[str], names: Sequence[str]) -> None:
    """Launch itself ignores a misspelt argument, and would run for hours with the default."""
    for name in (argument.partition(":=")[0] for argument in arguments):
        if name not in (*names, *_LAUNCH_OWN_ARGUMENTS):
            raise InputError(f"unknown argument {name!r}; {suggest(name, names)}")


def _node(spec: NodeSpec, namespace: str) -> Node:
    def end_the_launch(event: Any, context: LaunchContext) -> list[Shutdown]:
        if context.is_shutdown:
            return []
        if spec.name != AGENT or event.returncode != 0:
            # Only an exception gives `ros2 launch` a failing exit status.
            raise RunError(f"{spec.name} ended early, with exit status {event.returncode}")
        return [Shutdown(reason="the run is over")]

    return Node(
        executable=sys.executable,
        arguments=spec.python_arguments,
        name=spec.name,
        exec_name=spec.name,
        namespace=namespace,
        parameters=[spec.parameters_file],
        output="screen",
        on_exit=end_the_launch,
        sigterm_timeout=str(SECONDS_TO_STOP),
    )
