"""The index only skips work: with it and without, every reading is the same."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oa_rl_core.config.task import TaskConfig
from oa_rl_core.geometry import BEARING_ERROR, Pose, rough_bearing
from oa_rl_core.simulation.scene import unindexed_scene
from oa_rl_core.streams import seed_streams
from oa_rl_core.task.compiled_step import build_simulation, take_action
from oa_rl_core.task.physics import build_robot_state
from oa_rl_core.worlds.clearance_grid import gap_at


@given(st.floats(-1e3, 1e3), st.floats(-1e3, 1e3))
def test_a_rough_bearing_keeps_its_promise(x, y):
    if math.hypot(x, y) > 1e-9:
        assert abs(rough_bearing(x, y) - math.atan2(y, x)) < BEARING_ERROR


def clutter(rng, count):
    shapes = []
    while len(shapes) < count:
        at, height = rng.uniform(-12, 12, 2).tolist(), rng.choice([0.2, 0.35, 0.45, 1.0])
        box = {"shape": "box", "size": rng.uniform(0.02, 1.5, 2).tolist(), "yaw": at[0] * 99}
        cylinder = {"shape": "cylinder", "radius": rng.uniform(0.01, 0.4)}
        if math.hypot(*at) > 3:
            shapes.append({"at": at, "height": height} | (box if len(shapes) % 2 else cylinder))
    return {"goal": {"at": [0, 0]}, "starts": [[1.5, 0]], "obstacles": shapes}


@pytest.mark.parametrize("count", [9, 40, 300])
@pytest.mark.parametrize(
    ("robot", "laser"), [("thesis", {}), ("pioneer3dx", {}), ("pioneer3dx", {"field_of_view": 360})]
)
def test_a_step_is_the_same_without_the_index(count, robot, laser):
    rng, robot = np.random.default_rng(count), TaskConfig(robot=robot).robot.model_dump()
    robot["laser"] |= laser
    task = TaskConfig(world=clutter(rng, count), robot=robot)
    simulation = build_simulation(task)
    indexed, plain = (build_robot_state(task, simulation.physics) for _ in range(2))
    assert len(indexed.scene.bounds) > 1
    plain = plain._replace(scene=unindexed_scene(*plain.scene[:2]))
    states = np.zeros((2, task.perception.state_size), np.float32)
    for x, y, turn in rng.uniform(-9, 9, (300, 3)).tolist():
        if gap_at(task.world, x, y, 1.0) > 0.32 and math.hypot(x, y) > 0.6:
            pose = Pose(x, y, math.atan2(-y, -x) + turn**3 / 200)
            ends = [
                take_action(simulation, robot, pose, 3, 1, seed_streams(0), state)
                for robot, state in zip((indexed, plain), states, strict=True)
            ]
            assert ends[0] == ends[1]
            np.testing.assert_array_equal(*states)
