"""The shipped navigators in buildings, and the Jackal's beside DWA and MPPI."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from oa_rl_core.config.run import load_config
from oa_rl_core.navigation import Navigator
from oa_rl_core.navigation.evaluation import drives, score_drives

ROBOTS = ("jackal", "pioneer3dx", "turtlebot3_burger", "turtlebot4")
MAPS = ("willow-2010-02-18-0.10.yaml", "depot.yaml", "warehouse.yaml")
SEED = 9000
# The Burger's last training stage was added after it had been scored on SEED.
OTHER_SEEDS = {"turtlebot3_burger": 9200}
EPISODES, BASELINE_EPISODES = 125, 25  # In each world, with the map and again without it.


def buildings() -> dict[str, Any]:
    worlds: dict[str, Any] = {"flats": "flats"}
    for name in MAPS:
        file = Path(os.environ.get("OA_RL_DATA", ""), name)
        if file.is_file():
            worlds[file.stem] = {"map": file, "distance": [10, 30]}
        else:
            print(f"{name} left out: put it in the folder that OA_RL_DATA names")
    return worlds


def report(
    controller: str,
    robot: str,
    name: str,
    world: Any,
    episodes: int,
    maps: Sequence[bool] = (True, False),
    seed: int = SEED,
) -> None:
    config = load_config(task="navigate", robot=robot, world=world, episodes=episodes, seed=seed)
    for has_map in maps:
        result = score_drives(list(drives(config, Navigator(controller, robot), has_map)))
        figures = ", ".join(f"{key} {value}" for key, value in result.items() if "ci95" not in key)
        print(
            f"{controller} in {name} {'with' if has_map else 'without'} map: {figures}", flush=True
        )


def main() -> None:
    worlds = buildings().items()
    for robot in ROBOTS:
        for name, world in worlds:
            seed = OTHER_SEEDS.get(robot, SEED)
            report(f"navigate-{robot}", robot, name, world, EPISODES, seed=seed)
    for name, world in worlds:
        for controller in ("navigate-jackal", "dwa", "mppi"):
            report(controller, "jackal", name, world, BASELINE_EPISODES)


if __name__ == "__main__":
    main()
