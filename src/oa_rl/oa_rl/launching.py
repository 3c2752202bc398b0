"""Turn the graph into `launch_ros` nodes, for the launch files.

`ros2` runs on the system's Python, which lacks torch and the rest, and adding them to its path
would change what other launch files import. So this module needs ROS alone, and `oa-rl` plans
the graph on its own Python.
"""

import atexit
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.logging import get_logger
from launch_ros.actions import Node

from oa_rl.options import HELP, LAUNCH_OPTIONS


def training_description() -> LaunchDescription:
    return _describe("train")


def evaluation_description() -> LaunchDescription:
    return _describe("eval")


def deployment_description() -> LaunchDescription:
    return _describe("deploy")


def _describe(launch: str) -> LaunchDescription:
    names = LAUNCH_OPTIONS[launch]

    def start(context: LaunchContext) -> list[Node]:
        # Where another launch file includes this one, the command line's arguments are its own.
        is_included = not any(Path(word).name == f"{launch}.launch.py" for word in sys.argv)
        given = context.launch_configurations
        graph = _plan(
            launch=launch,
            options={name: given[name] for name in names if given[name]},
            arguments=[] if is_included else context.argv,
        )
        get_logger("oa_rl").info(f"Topics are under {graph['namespace']}")
        return [_node(spec, graph) for spec in graph["nodes"]]

    arguments = [DeclareLaunchArgument(n, default_value="", description=HELP[n]) for n in names]
    return LaunchDescription([*arguments, OpaqueFunction(function=start)])


def _oa_rl_command() -> list[str]:
    """The program that colcon has installed; or without one, this Python."""
    prefixes = filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
    program = shutil.which("oa-rl", path=os.pathsep.join(f"{prefix}/bin" for prefix in prefixes))
    return [program] if program else [sys.executable, "-P", "-m", "oa_rl"]


def _plan(**request: object) -> Any:
    file = Path(tempfile.mkdtemp(prefix="oa_rl_"), "graph.json")
    atexit.register(shutil.rmtree, file.parent, ignore_errors=True)
    file.write_text(json.dumps(request))
    command = [*_oa_rl_command(), "plan-launch", str(file)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    ) as planner:
        for line in planner.stdout or ():
            if line.startswith("error: "):
                raise RuntimeError(line.removeprefix("error: ").rstrip())
            get_logger("oa_rl").info(line.rstrip())
    if planner.returncode:
        raise RuntimeError(f"oa-rl could not plan the launch: exit status {planner.returncode}")
    return json.loads(file.read_bytes())


def _node(spec: dict[str, Any], graph: dict[str, Any]) -> Node:
    name = spec["name"]

    def end_the_launch(event: Any, context: LaunchContext) -> list[Shutdown]:
        if context.is_shutdown or spec["is_optional"]:
            return []
        if name != graph["leader"] or event.returncode != 0:
            # Only an exception gives `ros2 launch` a failing exit status.
            raise RuntimeError(f"{name} ended early, with exit status {event.returncode}")
        return [Shutdown(reason="the run is over")]

    return Node(
        executable=spec["command"][0],
        arguments=spec["command"][1:],
        remappings=list(spec["remappings"].items()),
        name=name,
        exec_name=name,
        namespace=graph["namespace"],
        parameters=[Path(spec["parameters_file"])],
        output="screen",
        additional_env=graph["environment"],
        on_exit=end_the_launch,
        sigterm_timeout=str(graph["seconds_to_stop"]),
    )
