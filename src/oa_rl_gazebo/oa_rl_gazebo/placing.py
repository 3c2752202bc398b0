"""Put the goal, the sampled obstacles and the moving ones where the core has them.

Models are never spawned or removed: that stops Gazebo's sensors, and leaks memory.
"""

from typing import Any

from oa_rl_core.arrays import Doubles
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.geometry import Pose
from oa_rl_core.worlds.sampler import EpisodeSampler, obstacle_poses
from oa_rl_gazebo.bindings import Bindings
from oa_rl_gazebo.world_sdf import GOAL_MODEL, moving_model, moving_radii, parking_place, pool_model


class Placer:
    def __init__(self, gz: Bindings, task: TaskConfig, sampler: EpisodeSampler) -> None:
        self._gz, self._sampler, self._radii = gz, sampler, moving_radii(task.world)
        self._moves_goal = task.world.is_sampled and not task.navigates
        self._placed: dict[str, Pose] = {}

    def place(self, ecm: Any, moving: Doubles) -> None:
        poses = {pool_model(index): pose for index, pose in obstacle_poses(self._sampler).items()}
        if self._moves_goal:
            poses[GOAL_MODEL] = Pose(self._sampler.goal[0], self._sampler.goal[1], 0.0)
        model = -1
        for x, y, radius in moving.tolist():
            model = self._radii.index(radius, model + 1)
            poses[moving_model(model)] = Pose(x, y, 0.0)
        for index, name in enumerate(sorted(self._placed.keys() - poses.keys())):
            self._move(ecm, name, *parking_place(index), 0.0)
        for name, (x, y, yaw) in poses.items():
            self._move(ecm, name, x, y, 0.0, yaw)
        self._placed = poses

    def _move(self, ecm: Any, name: str, x: float, y: float, z: float, yaw: float) -> None:
        sim = self._gz.sim
        model = sim.Model(sim.World(sim.world_entity(ecm)).model_by_name(ecm, name))
        model.set_world_pose_cmd(ecm, self._gz.math.Pose3d(x, y, z, 0, 0, yaw))
