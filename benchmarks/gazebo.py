"""Gazebo as oa_rl runs it, against customary settings, and through the ROS graph."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.timing import compare, rate
from oa_rl_core.config.run import load_config
from oa_rl_core.learning.loops import PythonLoop
from oa_rl_core.learning.sarsa.agent import SarsaAgent
from oa_rl_gazebo.simulator import GazeboSimulator
from oa_rl_gazebo.world_sdf import Timing

CUSTOMARY = Timing(physics_steps=500, sensor_frames=5)  # 1 ms physics and 10 Hz sensors.


def training_rate(timing: Timing | None, episodes: int) -> float:
    config = load_config(actions=6, sim="gazebo")
    simulator = GazeboSimulator(config, timing=timing)
    try:
        loop = PythonLoop(config, SarsaAgent(config), simulator)
        loop.play(1)
        return rate(lambda: loop.play(episodes).steps.sum())
    finally:
        simulator.close()


def command_rate(*flags: str, episodes: int = 10) -> float:
    """Of `oa-rl train`, from its first episode's end to its last's, which leaves out the start."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as log:
        table, seen = Path(folder, "episodes.csv"), {}
        options = ["--sim", "gazebo", "--episodes", str(1 + episodes), "--out", folder, *flags]
        command = [sys.executable, "-m", "oa_rl", "train", *options]
        with subprocess.Popen(command, stdout=log, stderr=log) as run:
            has_ended = False
            while not has_ended:
                has_ended = run.poll() is not None
                rows = table.read_text().splitlines()[1:] if table.exists() else []
                seen.setdefault(len(rows), time.perf_counter())
                time.sleep(0.02)
        if run.returncode:
            log.seek(0)
            raise RuntimeError(log.read())
        first = min(filter(None, seen))
        steps = sum(int(row.split(",")[2]) for row in rows[first:])
        return steps / (seen[len(rows)] - seen[first])


def main() -> None:
    compare(
        "Gazebo against customary settings",
        lambda: training_rate(None, episodes=10),
        lambda: training_rate(CUSTOMARY, episodes=1),
        "decisions/s",
    )
    compare(
        "Gazebo through the ROS graph against in process",
        lambda: command_rate("--ros"),
        command_rate,
        "decisions/s",
    )


if __name__ == "__main__":
    main()
