"""Drawn and imported worlds in real Gazebo. Run with -s to see the figures."""

import contextlib

import numpy as np
import pytest
import trimesh
from sdf_text import block, link, mesh, model, pose, write
from support import outside_world

from oa_rl_core.config.grid import pack
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.simulation.interface import Episode
from oa_rl_core.task.embedded import EmbeddedSimulator
from oa_rl_core.task.environment import OaRlEnv
from oa_rl_gazebo.simulator import GazeboSimulator

pytestmark = pytest.mark.gazebo


def compare(task, episodes):
    """The shares of beams within 3 cm, of the same strips, and of the same collisions."""
    env, beams, strips, bumps = OaRlEnv(task), [], [], []
    with contextlib.closing(GazeboSimulator(task)) as gazebo:
        in_gazebo, embedded = OaRlEnv(task, gazebo), EmbeddedSimulator(task)
        for number in range(episodes):
            ours, info = env.reset(seed=4, options={"episode": number})
            theirs, _ = in_gazebo.reset(seed=4, options={"episode": number})
            strips.append(np.array_equal(ours[11:], theirs[11:]))
            ranges = [
                simulator.reset(info["pose"], Episode(4, number)).ranges.clip(max=8)
                for simulator in (gazebo, embedded)
            ]
            beams.append(np.abs(ranges[0] - ranges[1]) <= 0.03)
            ends = [[s.step(1.2, 0).bumped for _ in range(4)][-1] for s in (gazebo, embedded)]
            bumps.append(ends)
    theirs, ours = np.transpose(bumps)
    shares = np.mean(beams), np.mean(strips), np.mean(theirs == ours)
    print(f"{task.world.name}: beams {shares[0]:.1%}, strip {shares[1]:.0%}, bump {shares[2]:.0%}")
    assert ours.any()
    return shares


def test_the_pool_is_moved_into_each_random_world():
    assert min(compare(TaskConfig(world="random"), 30)) >= 0.93


def test_a_turned_map_is_seen_and_hit():
    solid = np.zeros((50, 80), bool)
    solid[:30, 40] = solid[35:38, 10:20] = True
    grid = {"at": [2, -1], "yaw": 20, "resolution": 0.1, "rows": 50, "columns": 80}
    task = TaskConfig(world={"map": grid | {"cells": pack(solid)}, "goal_in_view": False})
    assert min(compare(task, 15)) >= 0.93


def test_a_building_that_was_cut_from_a_mesh_is_seen_and_hit(tmp_path):
    trimesh.creation.annulus(r_min=4, r_max=4.2, height=4, sections=100).export(tmp_path / "a.stl")
    ball = model(pose(1, 1, 0.6, 0, 0, 0), link("<sphere><radius>0.6</radius></sphere>"))
    file = write(tmp_path, model(link(mesh("a.stl"))), ball, block(-2, 0, (1, 2), 0.4, 0.45))
    assert min(compare(TaskConfig(world=file), 15)) >= 0.93


@pytest.mark.parametrize("name", ["willow", "barn-0", "barn-150"])
def test_public_worlds_agree(name):
    world = outside_world(name)
    if name != "willow":
        del world["starts"], world["goal"]  # Drawn, so that the poses are among the obstacles.
    assert min(compare(TaskConfig(world=world), 15)) >= 0.93
