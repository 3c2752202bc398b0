"""Publish a navigator's route and the grid around it, while someone listens."""

import numpy as np
from nav_msgs.msg import Path
from std_msgs.msg import Header

from oa_rl_core.arrays import Doubles
from oa_rl_core.geometry import Pose
from oa_rl_core.planning.occupancy import Occupancy
from oa_rl_core.planning.route import CELL
from oa_rl_nodes import messages, topics
from oa_rl_nodes.base_node import BaseNode

_SHOWN_CELLS = 100  # To each side of the robot.
_MOST_POINTS = 100


class RouteView:
    def __init__(self, node: BaseNode, map_frame: str) -> None:
        self._frame = map_frame
        self._route, self._grid = node.publisher_of(topics.ROUTE), node.publisher_of(topics.GRID)

    def show(self, route: Doubles, grid: Occupancy, robot: Pose) -> None:
        """All three are in the map's frame."""
        header = Header(frame_id=self._frame)
        if self._route.get_subscription_count():
            rows = np.linspace(0, len(route) - 1, min(len(route), _MOST_POINTS)).astype(int)
            poses = [
                messages.pose_message(header, Pose(x, y, 0.0)) for x, y in route[rows].tolist()
            ]
            self._route.publish(Path(header=header, poses=poses))
        if self._grid.get_subscription_count():
            row = max(round((robot.y - grid.y) / CELL) - _SHOWN_CELLS, 0)
            column = max(round((robot.x - grid.x) / CELL) - _SHOWN_CELLS, 0)
            gaps = grid.gaps[row : row + 2 * _SHOWN_CELLS, column : column + 2 * _SHOWN_CELLS]
            # As in Nav2's costmaps: 100 is an obstacle, and 99 too near to one for the axle.
            cells = np.interp(gaps, grid.rule, (98, 0), left=99).astype(np.int8)
            cells[gaps < CELL / 2] = 100
            corner = Pose(grid.x + (column - 0.5) * CELL, grid.y + (row - 0.5) * CELL, 0.0)
            if cells.size:
                self._grid.publish(messages.grid_message(header, cells, CELL, corner))
