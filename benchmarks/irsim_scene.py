"""One of this project's robots, among given obstacles, in IR-SIM."""

import math
import tempfile
from pathlib import Path
from typing import Any

import irsim
import yaml

from oa_rl_core.config.robot import Robot
from oa_rl_core.config.settings import Point


def open_irsim(robot: Robot, start: Point, obstacles: list[dict], period: float) -> Any:
    """It draws nothing and adds no noise, and a contact does not stop the robot."""
    laser = robot.laser
    lidar = {
        "name": "lidar2d",
        "number": laser.beams,
        "angle_range": math.radians(laser.field_of_view),
        "range_min": laser.range_min,
        "range_max": laser.range_max,
    }
    body = {
        "kinematics": {"name": "diff"},
        "shape": {"name": "polygon", "vertices": [list(corner) for corner in robot.outline]},
        "state": [*start, math.pi / 2],
        "sensors": [lidar],
    }
    ground = {"height": 20, "width": 20, "offset": [-10, -10], "collision_mode": "unobstructed"}
    scene = {"world": ground | {"step_time": period}, "robot": [body], "obstacle": obstacles}
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "scene.yaml")).write_text(yaml.safe_dump(scene))
        return irsim.make(str(file), display=False, disable_all_plot=True, log_level="ERROR")
