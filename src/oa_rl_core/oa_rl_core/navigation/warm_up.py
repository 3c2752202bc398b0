"""Compile all that a drive will call, so that the compiler cannot stall a moving robot."""

import math
from typing import TYPE_CHECKING

import numpy as np

from oa_rl_core.config.driver import LaserMounting
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.geometry import STILL, Pose
from oa_rl_core.navigation.gate import NavigatorGate
from oa_rl_core.perception.mounting import Scan
from oa_rl_core.safety.freshness import ODOMETRY, SCAN

if TYPE_CHECKING:
    from oa_rl_core.navigation.navigator import Navigator

_HERE = Pose(0.0, 0.0, 0.0)
# After the pause, the robot has made no headway for so long that it looks for another way.
_TIMES = 0.0, 0.2, 0.4, 0.6, 0.8, 1.0, 1000.0, 1000.2, 1000.4, 1000.6


def _round_room(step: int) -> Scan:
    return Scan(np.full(720, 3 + step % 2 / 1000, np.float32), -math.pi, math.tau / 720, 0.1, 8.0)


def drive_nowhere(navigator: "Navigator") -> None:
    """Use up a spare navigator, with each kind of map, and at last with a goal where it stands."""
    cells = np.zeros((40, 40), np.int8)
    cells[0, 0] = 100
    navigator.set_keep_out(cells, 0.2, (-4.0, -4.0))
    navigator.set_goal(2.0, 0.0)
    for step, now in enumerate(_TIMES):
        if step == 1:
            navigator.set_map("thesis")
        if step == 2:
            navigator.set_map(cells, 0.2, (-4.0, -4.0))
        if now == _TIMES[-1]:
            navigator.set_goal(*_HERE)
        navigator.command(_round_room(step), _HERE, STILL, now)
    navigator.route()


def warm_up_gate(task: TaskConfig) -> None:
    gate = NavigatorGate(task, [], LaserMounting(thinnest_obstacle=0.2))
    for step in range(3):
        gate.heard(ODOMETRY, step, 0.05, now := 0.1 * step)
        gate.locate(_HERE, STILL, now)
        gate.heard(SCAN, step, 0.0, now)
        gate.see(_round_room(step), 0.0, now)
        gate.tick(now)
        gate.begin_goal(now)
