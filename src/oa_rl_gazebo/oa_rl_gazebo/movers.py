"""The goal and the pool of obstacles, moved to where each episode has them.

Models are never spawned or removed: that stops Gazebo's sensors, and leaks memory.
"""

from typing import Any

from oa_rl_core.worlds.sampler import EpisodeSampler, obstacle_poses
from oa_rl_gazebo.bindings import Bindings
from oa_rl_gazebo.world_sdf import GOAL_MODEL, parking_place, pool_model


class Movers:
    def __init__(self, gz: Bindings, sampler: EpisodeSampler) -> None:
        self._gz, self._sampler = gz, sampler
        self._in_use: set[int] = set()

    def move(self, ecm: Any) -> None:
        sampled = obstacle_poses(self._sampler)
        goal = self._sampler.goal
        self._place(ecm, GOAL_MODEL, goal[0], goal[1], 0.0, 0.0)
        for index in self._in_use - set(sampled):
            self._place(ecm, pool_model(index), *parking_place(index), 0.0)
        for index, (x, y, yaw) in sampled.items():
            self._place(ecm, pool_model(index), x, y, 0.0, yaw)
        self._in_use = set(sampled)

    def _place(self, ecm: Any, name: str, x: float, y: float, z: float, yaw: float) -> None:
        sim = self._gz.sim
        model = sim.Model(sim.World(sim.world_entity(ecm)).model_by_name(ecm, name))
        model.set_world_pose_cmd(ecm, self._gz.math.Pose3d(x, y, z, 0, 0, yaw))
