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

from oa_rl.deployment import plan_deployment
from oa_rl.graph import SECONDS_TO_STOP, Graph, NodeSpec, robot_graph, simulation_graph
from oa_rl.options import DEPLOY_OPTIONS, EVAL_OPTIONS, HELP, TRAIN_OPTIONS
from oa_rl.plans import Options, plan_evaluation, plan_resuming, plan_training
from oa_rl_core.errors import InputError, RunError, suggest
from oa_rl_core.signals import parent_environment
from oa_rl_core.simulation.interface import has_display

_LAUNCH_OWN_ARGUMENTS = ("launch-prefix", "launch-prefix-filter")


def training_description() -> LaunchDescription:
    def build(options: Options) -> Graph:
        say = get_logger("oa_rl").info
        if "resume" in options:
            return simulation_graph(plan_resuming(options, say, say))
        return simulation_graph(plan_training(options, "gazebo", say))

    return _describe("train.launch.py", TRAIN_OPTIONS, build)


def evaluation_description() -> LaunchDescription:
    def build(options: Options) -> Graph:
        options = {"sim": "gazebo", "speed": 1, "episodes": 10} | options
        is_gazebo = str(options["sim"]).lower() == "gazebo"
        return simulation_graph(plan_evaluation({"gui": is_gazebo and has_display()} | options))

    return _describe("eval.launch.py", EVAL_OPTIONS, build)


def deployment_description() -> LaunchDescription:
    def build(options: Options) -> Graph:
        return robot_graph(*plan_deployment(options, get_logger("oa_rl").info))

    return _describe("deploy.launch.py", DEPLOY_OPTIONS, build)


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
        return [_node(spec, graph) for spec in graph.nodes]

    arguments = [DeclareLaunchArgument(n, default_value="", description=HELP[n]) for n in names]
    return LaunchDescription([*arguments, OpaqueFunction(function=start)])


def _refuse_unknown(arguments: Sequence[str], names: Sequence[str]) -> None:
    """Launch itself ignores a misspelt argument, and would run for hours with the default."""
    for name in (argument.partition(":=")[0] for argument in arguments):
        if name not in (*names, *_LAUNCH_OWN_ARGUMENTS):
            raise InputError(f"unknown argument {name!r}; {suggest(name, names)}")


def _node(spec: NodeSpec, graph: Graph) -> Node:
    def end_the_launch(event: Any, context: LaunchContext) -> list[Shutdown]:
        if context.is_shutdown or spec.is_optional:
            return []
        if spec.name != graph.leader or event.returncode != 0:
            # Only an exception gives `ros2 launch` a failing exit status.
            raise RunError(f"{spec.name} ended early, with exit status {event.returncode}")
        return [Shutdown(reason="the run is over")]

    return Node(
        executable=spec.command[0],
        arguments=spec.command[1:],
        remappings=list(spec.remappings.items()),
        name=spec.name,
        exec_name=spec.name,
        namespace=graph.namespace,
        parameters=[spec.parameters_file],
        output="screen",
        additional_env=parent_environment(),
        on_exit=end_the_launch,
        sigterm_timeout=str(SECONDS_TO_STOP),
    )
