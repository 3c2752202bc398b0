"""Run a graph's nodes as processes, without `launch_ros`."""

import os
import signal
import subprocess
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

from oa_rl.graph import SECONDS_TO_STOP, Graph, NodeSpec
from oa_rl_core.errors import RunError
from oa_rl_core.signals import deferred_signals, parent_environment


def start_node(node: NodeSpec, namespace: str) -> subprocess.Popen[bytes]:
    remappings = {"__ns": namespace, "__node": node.name} | node.remappings
    rules = [word for old, new in remappings.items() for word in ("-r", f"{old}:={new}")]
    return subprocess.Popen(
        [*node.command, "--ros-args", *rules, "--params-file", str(node.parameters_file)],
        stdin=subprocess.DEVNULL,
        stdout=2,  # Standard output is for the result alone.
        env={"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", **os.environ, **parent_environment()},
    )


def _stop(processes: list[subprocess.Popen[bytes]]) -> None:
    for process in processes:
        process.send_signal(signal.SIGTERM)
    for process in processes:
        try:
            process.wait(SECONDS_TO_STOP)
        except subprocess.TimeoutExpired:
            process.kill()


def run_graph(graph: Graph) -> None:
    """Return when the graph's leader has ended. No process outlives this call."""
    processes: dict[str, subprocess.Popen[bytes]] = {}
    with ThreadPoolExecutor(len(graph.nodes)) as waiters:
        try:
            with deferred_signals():
                for node in graph.nodes:
                    processes[node.name] = start_node(node, graph.namespace)
            needed = [node.name for node in graph.nodes if not node.is_optional]
            names = {waiters.submit(processes[name].wait): name for name in needed}
            first = wait(names, return_when=FIRST_COMPLETED).done.pop()
            if names[first] != graph.leader or first.result() != 0:
                raise RunError(f"{names[first]} ended early, with exit status {first.result()}")
        finally:
            with deferred_signals():
                _stop(list(processes.values()))
                graph.close()
