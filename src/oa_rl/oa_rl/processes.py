"""Run a graph's nodes as processes, where `launch_ros` is not there to."""

import os
import signal
import subprocess
import sys
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

from oa_rl.graph import AGENT, SECONDS_TO_STOP, Graph, NodeSpec
from oa_rl_core.errors import RunError
from oa_rl_core.signals import deferred_signals


def _start(node: NodeSpec, namespace: str) -> subprocess.Popen[bytes]:
    ros_arguments = ["-r", f"__ns:={namespace}", "--params-file", str(node.parameters_file)]
    return subprocess.Popen(
        [sys.executable, *node.python_arguments, "--ros-args", *ros_arguments],
        stdin=subprocess.DEVNULL,
        stdout=2,  # Standard output is for the result alone.
        env={"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", **os.environ},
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
    """Return when the agent has ended. No process outlives this call."""
    processes: dict[str, subprocess.Popen[bytes]] = {}
    with ThreadPoolExecutor(len(graph.nodes)) as waiters:
        try:
            with deferred_signals():
                for node in graph.nodes:
                    processes[node.name] = _start(node, graph.namespace)
            names = {waiters.submit(process.wait): name for name, process in processes.items()}
            first = wait(names, return_when=FIRST_COMPLETED).done.pop()
            if names[first] != AGENT or first.result() != 0:
                raise RunError(f"{names[first]} ended early, with exit status {first.result()}")
        finally:
            with deferred_signals():
                _stop(list(processes.values()))
                graph.close()
