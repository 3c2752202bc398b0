"""Plan a launch file's graph, in a process of its own. `launching` starts the nodes."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from oa_rl.deployment import plan_deployment, plan_simulated_robot, refuse_navigator_options
from oa_rl.graph import SECONDS_TO_STOP, Graph, rehearsal_graph, robot_graph, simulation_graph
from oa_rl.navigator_plans import is_navigator
from oa_rl.options import LAUNCH_OPTIONS
from oa_rl.plans import Options, can_open_rviz, plan_evaluation, plan_resuming, plan_training
from oa_rl_core.errors import InputError, suggest
from oa_rl_core.runs.progress import to_stderr
from oa_rl_core.signals import parent_environment
from oa_rl_core.simulation.interface import has_display

_LAUNCH_OWN_ARGUMENTS = ("launch-prefix", "launch-prefix-filter")


def _training_graph(options: Options, folder: Path) -> Graph:
    if "resume" in options:
        return simulation_graph(plan_resuming(options, to_stderr, to_stderr), folder=folder)
    return simulation_graph(plan_training(options, "gazebo", to_stderr), folder=folder)


def _evaluation_graph(options: Options, folder: Path) -> Graph:
    options = {"sim": "gazebo"} | options
    if is_navigator(options.get("policy")):
        plan = plan_simulated_robot({"rviz": can_open_rviz()} | options)
        return rehearsal_graph(plan, results=None, folder=folder)
    refuse_navigator_options(options)
    is_gazebo = str(options["sim"]).lower() == "gazebo"
    usual = {"gui": is_gazebo and has_display(), "speed": 1, "episodes": 10}
    plan = plan_evaluation(usual | options)
    return simulation_graph(plan, folder=folder)


def _deployment_graph(options: Options, folder: Path) -> Graph:
    return robot_graph(*plan_deployment(options, to_stderr), folder=folder)


_GRAPHS = {"train": _training_graph, "eval": _evaluation_graph, "deploy": _deployment_graph}


def _refuse_unknown(arguments: Sequence[str], names: Sequence[str]) -> None:
    """Launch itself ignores a misspelt argument, and would run for hours with the default."""
    for name in (argument.partition(":=")[0] for argument in arguments):
        if name not in (*names, *_LAUNCH_OWN_ARGUMENTS):
            raise InputError(f"unknown argument {name!r}; {suggest(name, names)}")


def plan_launch(file: Path) -> None:
    """Replace the request in a JSON file with its graph. The nodes' files go beside it."""
    request = json.loads(file.read_bytes())
    _refuse_unknown(request["arguments"], LAUNCH_OPTIONS[request["launch"]])
    graph = _GRAPHS[request["launch"]](request["options"], file.parent)
    answer = {
        "namespace": graph.namespace,
        "leader": graph.leader,
        "nodes": [node._asdict() for node in graph.nodes],
        "environment": parent_environment(os.getppid()),
        "seconds_to_stop": SECONDS_TO_STOP,
    }
    file.write_text(json.dumps(answer, default=str))
