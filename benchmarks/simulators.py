"""The navigate task's vector environment in caves, against IR-SIM and JaxNav, and on two cores.

Ours includes its noise, routes, gate's rule, rewards and resets. The peers only move and scan, with
as many beams, in caves from the same generator. OA_RL_JAXNAV may name another folder than .jaxnav
for JaxNav's environment.
"""

import json
import os
import statistics
import subprocess
from pathlib import Path

import gymnasium
import numpy as np

from benchmarks.caves import SETTINGS, caves, grids, irsim_obstacles, training_robot
from benchmarks.irsim_scene import open_irsim
from benchmarks.timing import ROUNDS, on_cores, processor, rate, show
from oa_rl_core.actor import Actor
from oa_rl_core.config.navigation import PERIOD
from oa_rl_core.config.robot import Robot
from oa_rl_core.config.world import World

ROBOTS, STEPS = 512, 200
PEER_CAVES = 8
JAXNAV_CELL = 0.15  # Metres: about a post's width.


def make_envs() -> gymnasium.vector.VectorEnv:
    return gymnasium.make_vec("oa_rl_core:Navigate-v0", num_envs=ROBOTS, **SETTINGS)


def shipped_actions() -> list[np.ndarray]:
    """A seed fixes the episodes, so these replay the policy's drives without its time."""
    envs, actor, actions = make_envs(), Actor("navigate-jackal"), []
    observations, _ = envs.reset(seed=0)
    for _ in range(STEPS):
        actions.append(np.array([actor.act(row) for row in observations]))
        observations = envs.step(actions[-1])[0]
    return actions


def our_rate(actions: list[np.ndarray], cores: int) -> float:
    with on_cores(cores):
        envs = make_envs()
        envs.reset(seed=0)
        return rate(lambda: sum(len(envs.step(action)[0]) for action in actions))


@on_cores(1)
def irsim_rate(robot: Robot, worlds: list[World]) -> float:
    def cave_rate(cave: World, steps: int = 100) -> float:
        env = open_irsim(robot, cave.starts[0], irsim_obstacles(cave), PERIOD)

        def drive() -> int:
            for _ in range(steps):
                env.step(np.array([[0.05], [0.5]]))  # A tight circle, so that it stays in the cave.
                ranges = env.get_lidar_scan()["ranges"]
            assert len(ranges) == robot.laser.beams
            assert ranges.min() < robot.laser.range_max
            return steps

        env.step(np.zeros((2, 1)))
        return rate(drive)

    return statistics.harmonic_mean(map(cave_rate, worlds))


@on_cores(1)
def jaxnav_rates(python: Path, robot: Robot, worlds: list[World]) -> dict[str, float]:
    """By batch size."""
    scene = {
        "grids": grids(worlds, JAXNAV_CELL).astype(int).tolist(),
        "cell": JAXNAV_CELL,
        "outline": robot.outline,
        "starts": [cave.starts[0] for cave in worlds],
        "goals": [cave.goal.at for cave in worlds],
        "settings": {
            "rad": robot.half_width,
            "dt": PERIOD,
            "lidar_num_beams": robot.laser.beams,
            "lidar_max_range": robot.laser.range_max,
            "lidar_angle_factor": robot.laser.field_of_view / 360,
        },
    }
    printed = subprocess.check_output(
        [python, "-E", "-m", "benchmarks.jaxnav_peer"],  # -E keeps our packages off its path.
        input=json.dumps(scene),
        text=True,
        env=os.environ | {"JAX_PLATFORMS": "cpu"},
    )
    return json.loads(printed.splitlines()[-1])


def main() -> None:
    robot, worlds = training_robot(), caves(PEER_CAVES)
    laser = robot.laser
    print(f"{processor()}; {laser.beams} beams over {laser.field_of_view:g}°, {laser.range_max} m")
    actions = shipped_actions()
    rounds = [
        (our_rate(actions, 2), our_rate(actions, 1), irsim_rate(robot, worlds))
        for _ in range(ROUNDS)
    ]
    both, ours, irsim = map(statistics.median, zip(*rounds, strict=True))
    show("Two cores against one", both, ours, "steps/s")
    show("One core against IR-SIM", ours, irsim, "steps/s")
    python = Path(os.environ.get("OA_RL_JAXNAV", ".jaxnav"), "bin/python")
    if not python.is_file():
        print("JaxNav left out: make .jaxnav/.ready installs it")
        return
    jaxnav = jaxnav_rates(python, robot, worlds)
    print("JaxNav by batch size:", ", ".join(f"{n}: {r:,.0f}" for n, r in jaxnav.items()))
    show("One core against JaxNav at its best", ours, max(jaxnav.values()), "steps/s")
    show("One core against the faster of the two", ours, max(irsim, *jaxnav.values()), "steps/s")


if __name__ == "__main__":
    main()
