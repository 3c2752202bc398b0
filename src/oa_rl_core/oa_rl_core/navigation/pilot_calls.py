"""The pilot's compiled functions, as a navigator calls them from Python ten times a second."""

import numpy as np

from oa_rl_core.geometry import SAME_FRAME, STILL, Pose
from oa_rl_core.jit import entry_point
from oa_rl_core.perception.surroundings import LaserView
from oa_rl_core.planning.route import RouteMap
from oa_rl_core.task.navigate import pilot as on_board

_POSE, _SINGLES = Pose(0.0, 0.0, 0.0), np.zeros(0, np.float32)
_VIEW = LaserView(_SINGLES, np.zeros((0, 2)), 0.0, 0.0, 0.0, 0.0)
_ROUTES = RouteMap(0.0, 0.0, 0, _SINGLES, np.zeros(0, np.int8), 0.0, 0.0, SAME_FRAME)


class PilotCalls:
    """Their types are fixed here, because Numba takes longer to find them than most take to run."""

    def __init__(self, pilot: on_board.Pilot, state: on_board.PilotState) -> None:
        self.allow_for_velocity = entry_point(on_board.allow_for_velocity, pilot, state, STILL)
        self.perceive = entry_point(on_board.perceive, pilot, state, _VIEW, _POSE, 0.0)
        self.look_along_route = entry_point(on_board.look_along_route, pilot, state, _ROUTES, _POSE)
        self.aim = entry_point(on_board.aim, pilot, state, _POSE, STILL)
        self.keep_safe = entry_point(on_board.keep_safe, pilot, state, _POSE, STILL, 0.0)
        self.record_command = entry_point(on_board.record_command, state, STILL)
