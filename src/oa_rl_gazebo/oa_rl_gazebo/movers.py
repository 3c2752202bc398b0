"""The goal and the pool of obstacles, moved to where each episode has them.

Models are never spawned or removed: that stops Gazebo's sensors, and leaks memory.
"""

from typing import Any

from oa_rl_core.worlds.dealer import Dealer, dealt_poses
from oa_rl_gazebo.bindings import Bindings
from oa_rl_gazebo.world_sdf import GOAL_MODEL, parking_place, pool_model


class Movers:
    def __init__(self, gz: Bindings, dealer: Dealer) -> None:
        self._gz, self._dealer = gz, dealer
        self._in_use: set[int] = set()

    def move(self, ecm: Any) -> None:
        dealt = dealt_poses(self._dealer)
        goal = self._dealer.goal
        self._place(ecm, GOAL_MODEL, goal[0], goal[1], 0.0, 0.0)
        for index in self._in_use - set(dealt):
            self._place(ecm, pool_model(index), *parking_place(index), 0.0)
        for index, (x, y, yaw) in dealt.items():
            self._place(ecm, pool_model(index), x, y, 0.0, yaw)
        self._in_use = set(dealt)

    def _place(self, ecm: Any, name: str, x: float, y: float, z: float, yaw: float) -> None:
        sim = self._gz.sim
        model = sim.Model(sim.World(sim.world_entity(ecm)).model_by_name(ecm, name))
        model.set_world_pose_cmd(ecm, self._gz.math.Pose3d(x, y, z, 0, 0, yaw))
