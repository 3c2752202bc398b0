"""What a step costs in large worlds, against the thesis's."""

import functools
import os
import time
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.timing import compare
from oa_rl_core.config.run import RunConfig, load_config
from oa_rl_core.learning.loops import CompiledLoop
from oa_rl_core.learning.sarsa.agent import SarsaAgent

PUBLIC_WORLDS = ("willow-2010-02-18-0.10.yaml", "barn-0.world", "barn-150.world")
EPISODES = 1500


def clutter(count: int) -> dict[str, Any]:
    """Cylinders and boxes, one to every two square metres, around the thesis's starts and goal."""
    rng, half_side = np.random.default_rng(0), (count / 2) ** 0.5
    thesis, obstacles = load_config().world, []
    places = np.array([*thesis.starts, thesis.goal.at])
    while len(obstacles) < count:
        at = rng.uniform(-half_side, half_side, 2)
        box = {"shape": "box", "size": [0.3, 0.5], "yaw": rng.uniform(0, 180)}
        shape = box if len(obstacles) % 2 else {"shape": "cylinder", "radius": 0.13}
        if np.linalg.norm(places - at, axis=1).min() > 0.8:
            obstacles.append(shape | {"at": at.tolist(), "height": 0.35})
    return {"goal": thesis.goal, "starts": thesis.starts, "obstacles": obstacles}


def step_cost(config: RunConfig) -> float:
    """Microseconds of processor time for a decision of the compiled loop, resets included."""
    loop = CompiledLoop(config, SarsaAgent(config))
    loop.play(1)
    began = time.process_time()
    steps = loop.play(EPISODES).steps.sum()
    return float(1e6 * (time.process_time() - began) / steps)


def main() -> None:
    worlds: dict[str, Any] = {"random": "random"}
    worlds |= {f"{count:,} obstacles": clutter(count) for count in (300, 5000)}
    if folder := os.environ.get("OA_RL_DATA"):
        worlds |= {name: Path(folder, name) for name in PUBLIC_WORLDS}
    else:
        print("Willow and BARN left out: set OA_RL_DATA to their folder")
    robots = (
        functools.partial(step_cost, load_config(robot=name)) for name in ("pioneer3dx", "thesis")
    )
    compare("A step of pioneer3dx, and of the thesis's robot", *robots, "us")
    for robot in ("thesis", "pioneer3dx"):
        thesis = functools.partial(step_cost, load_config(robot=robot))
        for name, world in worlds.items():
            ours = functools.partial(step_cost, load_config(robot=robot, world=world))
            compare(f"A step of {robot} in {name}", ours, thesis, "us")


if __name__ == "__main__":
    main()
