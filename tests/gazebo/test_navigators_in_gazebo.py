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


def test_a_crowd_moves_is_seen_and_is_met_as_on_the_embedded_simulator():
    from oa_rl_gazebo.simulator import GazeboSimulator

    blind = {"kind": "blind", "waypoints": [[-2.5, 1.5], [-2.5, -1.5]], "speed": 1.0}
    people = {"count": [1, 4], "radius": [0.2, 0.3]}
    config = load_config(
        task="navigate", robot="jackal", world=TWO_ROOMS | {"moving": [blind, people]}
    )
    played = []
    for kind in (GazeboSimulator, EmbeddedSimulator):
        with contextlib.closing(kind(config)) as simulator:
            simulator.switch_off_gate_rule()
            played.append([])
            for number in range(3):
                played[-1].append(simulator.reset(Pose(-2.5, -0.7, 0.5), Episode(0, number)))
                played[-1] += [simulator.step(0.0, 0.0) for _ in range(19)]
    assert len({len(readings.moving) for readings in played[0]}) > 1
    assert [readings.bumped for readings in played[0][:20]] == [False] * 17 + [True] * 3
    for ours, theirs in zip(*played, strict=True):
        np.testing.assert_allclose(ours.moving, theirs.moving, atol=1e-3)
        assert ours.bumped == theirs.bumped
        errors = np.abs(np.minimum(ours.ranges, 5) - np.minimum(theirs.ranges, 5))
        assert ours.bumped or np.mean(errors < 0.06) > 0.96
