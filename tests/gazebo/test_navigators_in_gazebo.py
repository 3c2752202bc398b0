import contextlib

import numpy as np
import pytest
from navigation_support import ROBOTS, TWO_ROOMS

from oa_rl_core.config.run import load_config
from oa_rl_core.geometry import Pose
from oa_rl_core.navigation import Navigator
from oa_rl_core.navigation.evaluation import NavigatorController, drive
from oa_rl_core.simulation.interface import Episode
from oa_rl_core.task.embedded import EmbeddedSimulator
from oa_rl_core.task.navigate.driving import NavigationEnvironment
from oa_rl_core.task.rules import Outcome

pytestmark = pytest.mark.gazebo


@pytest.mark.parametrize("robot", ROBOTS)
def test_each_robot_scans_arrives_and_bumps_as_on_the_embedded_simulator(robot):
    from oa_rl_gazebo.simulator import GazeboSimulator

    world = TWO_ROOMS | {"starts": [[-0.8, 0.5]], "goal": {"at": [0.8, 0.5]}}
    config = load_config(task="navigate", robot=robot, world=world)
    controller, results = NavigatorController(Navigator(f"navigate-{robot}"), False), []
    for kind in (GazeboSimulator, EmbeddedSimulator):
        with contextlib.closing(kind(config)) as simulator:
            played = drive(NavigationEnvironment(config, simulator), controller, Episode(0, 0))
            ranges = simulator.reset(Pose(-0.6, -1.0, 0.2), Episode(0, 1)).ranges
            assert any(simulator.step(0.2, 0.0).bumped for _ in range(45))
            results.append((played, np.minimum(ranges, 3)))
    (ours, our_ranges), (theirs, their_ranges) = results
    assert ours.outcome == theirs.outcome == Outcome.GOAL
    assert ours.seconds == pytest.approx(theirs.seconds, rel=0.25)
    assert np.mean(np.abs(our_ranges - their_ranges) < 0.06) > 0.95
