"""Learning, and the Gymnasium step, against IR-SIM only stepping the same scene."""

import functools

import gymnasium
import numpy as np

from benchmarks.irsim_scene import open_irsim
from benchmarks.learning import compiled_rate
from benchmarks.timing import compare, rate
from oa_rl_core.config.run import RunConfig, load_config


def irsim_rate(config: RunConfig) -> float:
    obstacles = [
        {"shape": {"name": "circle", "radius": shape.radius}, "state": [*shape.at, 0]}
        for shape in config.world.shapes
    ]
    env = open_irsim(config.robot, config.world.starts[0], obstacles, config.rules.decision_period)

    def drive(steps: int = 1000) -> int:
        for _ in range(steps):
            env.step(np.array([[0.3], [0.1]]))  # Around the goal, about 3 m out.
            ranges = env.get_lidar_scan()["ranges"]
        assert len(ranges) == config.robot.laser.beams
        return steps

    drive(10)
    return rate(drive)


def gymnasium_rate() -> float:
    """As users make it, with Gymnasium's wrappers, and with its resets counted in the time."""
    env = gymnasium.make("oa_rl_core:OaRl-v0", actions=6)
    actions = np.random.default_rng(0).integers(6, size=200_000).tolist()
    env.reset(seed=0)
    env.step(0)

    def drive() -> int:
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        return len(actions)

    return rate(drive)


def main() -> None:
    config = load_config(actions=6)
    theirs = functools.partial(irsim_rate, config)
    compare("Compiled loop against IR-SIM", lambda: compiled_rate(config), theirs, "steps/s")
    compare("Gymnasium step against IR-SIM", gymnasium_rate, theirs, "steps/s")


if __name__ == "__main__":
    main()
