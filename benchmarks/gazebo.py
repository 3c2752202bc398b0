"""Gazebo as oa_rl runs it, against the same world at customary settings."""

from benchmarks.table import compare, rate
from oa_rl_core.config.run import load_config
from oa_rl_core.learning.sarsa import SarsaAgent
from oa_rl_core.training.python_loop import PythonLoop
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


def main() -> None:
    compare(
        "Gazebo against customary settings",
        lambda: training_rate(None, episodes=10),
        lambda: training_rate(CUSTOMARY, episodes=1),
        "decisions/s",
    )


if __name__ == "__main__":
    main()
