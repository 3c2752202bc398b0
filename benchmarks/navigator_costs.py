"""What the navigate task costs as its inputs grow, and through `Navigator` and the command line."""

import functools
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from benchmarks.commands import OA_RL, cost
from benchmarks.navigation import SEED, buildings
from benchmarks.timing import ROUNDS, compare
from oa_rl_core.actor import Actor
from oa_rl_core.config.run import load_config
from oa_rl_core.navigation import Navigator
from oa_rl_core.navigation.evaluation import drives
from oa_rl_core.task.navigate.environments import RobotBatch

ROBOTS, STEPS = 16, 500  # So few robots are stepped on one thread.
DRIVES = 6  # In each building, with the map and again without it.


def step_timer(world: Any) -> Any:
    """A function that gives a step's microseconds under the shipped policy, with the resets."""
    batch = RobotBatch(load_config(task="navigate", robot="jackal", world=world), ROBOTS)
    actor = Actor("navigate-jackal")

    def microseconds() -> float:
        batch.reset(SEED)
        seconds = 0.0
        for _ in range(STEPS):
            actions = [actor.act(observation) for observation in batch.observations]
            began = time.thread_time()
            batch.step(actions)
            batch.begin_next_episodes(batch.reports[:, 0] > 0)
            seconds += time.thread_time() - began
        return 1e6 * seconds / ROBOTS / STEPS

    return microseconds


def steps() -> None:
    office = load_config(task="navigate", world="office").world
    worlds = {"the office with 20 people": office.with_changes(moving={"count": 20})}
    worlds |= {name: world for name, world in buildings().items() if "willow" in name}
    cave = step_timer({"generate": ["caves"]})
    for name, world in worlds.items():
        compare(f"A step in {name}, and in a cave", step_timer(world), cave, "us")


def command_microseconds(controller: str) -> float:
    navigator, played = Navigator(controller, "jackal"), []
    for world in buildings().values():
        config = load_config(
            task="navigate", robot="jackal", world=world, episodes=DRIVES, seed=SEED
        )
        played += [*drives(config, navigator, True), *drives(config, navigator, False)]
    return 1e6 * sum(d.processor_seconds for d in played) / sum(len(d.poses) - 1 for d in played)


def tiled_rooms(folder: Path, rooms: tuple[int, int]) -> Path:
    """A ROS map of rooms that are 5 m square, with a door in each wall."""
    room = np.full((100, 100), 254, np.uint8)
    room[:2], room[:, :2] = 0, 0
    room[:2, 40:60], room[40:60, :2] = 254, 254
    Image.fromarray(np.pad(np.tile(room, rooms), 2)).save(folder / f"{rooms[0]}.pgm")
    settings = f"{{image: {rooms[0]}.pgm, resolution: 0.05, origin: [0, 0, 0], free_thresh: 0.2}}"
    (file := folder / f"{rooms[0]}.yaml").write_text(settings)
    return file


def growth() -> None:
    evaluate = functools.partial(cost, *OA_RL, "eval", "navigate-jackal")
    with tempfile.TemporaryDirectory() as folder:
        files = [tiled_rooms(Path(folder), rooms) for rooms in ((1, 2), (10, 10), (25, 40))]
        evaluate("--world", files[0], "--episodes", 1)
        idle = evaluate("--world", files[0], "--episodes", 1)
        small, large = (
            np.subtract(evaluate("--world", f, "--episodes", 20), idle) for f in files[1:]
        )
    for name, unit, index in (("Time", "s", 0), ("Memory", "MB", 1)):
        figures = f"{large[index]:.1f} against {small[index]:.1f} {unit}"
        ratio = large[index] / small[index]
        print(f"{name} beyond start-up, 10 and 1 million cells: {figures}: {ratio:.1f}x")


def start_up() -> None:
    warm = *OA_RL, "eval", "navigate-jackal", "--episodes", 1
    rounds = [(cost(*warm), cost(sys.executable, "-c", "import torch")) for _ in range(2 + ROUNDS)]
    ours, torch = (statistics.median(c.seconds for c in side) for side in zip(*rounds, strict=True))
    print(f"A warm eval: {ours:.2f} s against {torch:.2f} s to import torch: {ours / torch:.2f}x")
    with tempfile.TemporaryDirectory() as scratch:
        first_commands = {
            "train, 100 episodes": ("train", "--episodes", 100, "--out", f"{scratch}/thesis"),
            "eval navigate-jackal, one episode": warm[len(OA_RL) :],
            "train --task navigate, one update": (
                "train",
                "--task",
                "navigate",
                "--steps",
                1,
                "--out",
                f"{scratch}/navigate",
            ),
        }
        for number, (name, words) in enumerate(first_commands.items()):
            seconds = cost("env", f"NUMBA_CACHE_DIR={scratch}/{number}", *OA_RL, *words).seconds
            print(f"Cold {name}: {seconds:.0f} s", flush=True)


if __name__ == "__main__":
    steps()
    timers = (functools.partial(command_microseconds, name) for name in ("mppi", "navigate-jackal"))
    compare("A command of mppi, and of the policy", *timers, "us")
    growth()
    start_up()
