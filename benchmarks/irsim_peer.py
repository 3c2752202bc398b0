"""Learning, and the Gymnasium step, against IR-SIM only stepping the same scene."""

import functools
import math
import tempfile
from pathlib import Path

import gymnasium
import irsim
import numpy as np
import yaml

from benchmarks.learning import compiled_rate
from benchmarks.timing import compare, rate
from oa_rl_core.config.run import RunConfig, load_config


def irsim_scene(config: RunConfig) -> dict:
    laser, world = config.robot.laser, config.world
    lidar = {"name": "lidar2d", "number": laser.beams, "angle_range": math.pi}
    robot = {
        "kinematics": {"name": "diff"},
        "shape": {"name": "polygon", "vertices": [list(c) for c in config.robot.outline]},
        "state": [*world.starts[0], math.pi / 2],
        "sensors": [lidar | {"range_min": laser.range_min, "range_max": laser.range_max}],
    }
    obstacles = [
        {"shape": {"name": "circle", "radius": shape.radius}, "state": [*shape.at, 0]}
        for shape in world.shapes
    ]
    ground = {"height": 20, "width": 20, "offset": [-10, -10], "collision_mode": "unobstructed"}
    period = {"step_time": config.rules.decision_period}
    return {"world": ground | period, "robot": [robot], "obstacle": obstacles}


def irsim_rate(config: RunConfig) -> float:
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "scene.yaml")).write_text(yaml.safe_dump(irsim_scene(config)))
        env = irsim.make(str(file), display=False, disable_all_plot=True, log_level="ERROR")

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


def navigate_rate(robots: int = 512) -> float:
    """The navigate task in the same scene, with its routes, gate and resets, on all cores."""
    settings = {"robot": "pioneer3dx", "world": "thesis"}
    envs = gymnasium.make_vec("oa_rl_core:Navigate-v0", robots, **settings)
    actions = np.random.default_rng(0).uniform((0, -1), 1, (500, robots, 2)).astype(np.float32)
    envs.reset(seed=0)
    return rate(lambda: sum(len(envs.step(action)[0]) for action in actions))


def main() -> None:
    config = load_config(actions=6)
    theirs = functools.partial(irsim_rate, config)
    compare("Compiled loop against IR-SIM", lambda: compiled_rate(config), theirs, "steps/s")
    compare("Gymnasium step against IR-SIM", gymnasium_rate, theirs, "steps/s")
    compare("Navigate's vector step against IR-SIM", navigate_rate, theirs, "steps/s")


if __name__ == "__main__":
    main()
