import numpy as np
from navigation_support import box

from oa_rl_core.config.task import TaskConfig
from oa_rl_core.geometry import Pose
from oa_rl_core.simulation.interface import Episode
from oa_rl_core.simulation.laser import scan
from oa_rl_core.task.embedded import EmbeddedSimulator


def test_the_laser_sees_what_moves_in_a_world_of_many_shapes(monkeypatch):
    """So many that the scene has an index, which the crowd's own scene must not inherit."""
    posts = [box(x, y, 0.2, 0.2) for x in range(-12, 0) for y in (-3, 3)]
    walker = {"kind": "blind", "count": 1, "radius": 0.3, "area": [[2, -0.5], [3, 0.5]]}
    world = {"obstacles": posts, "starts": [[0, 0]], "goal": {"at": [6, 0]}, "moving": [walker]}
    task = TaskConfig(task="navigate", world=world)

    def checked_scan(scene, *others):
        assert len(scene.bounds) == len(scene.members)  # Or the scan reads past an array's end.
        scan(scene, *others)

    monkeypatch.setattr("oa_rl_core.task.moving_obstacles.scan", checked_scan)
    readings = EmbeddedSimulator(task).reset(Pose(0, 0, 0), Episode(0, 0))
    ((x, y, radius),) = readings.moving
    assert abs(readings.ranges.min() - (np.hypot(x - task.robot.laser.x, y) - radius)) < 0.05
