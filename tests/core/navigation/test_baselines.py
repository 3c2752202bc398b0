"""The classical controllers, each inside a whole navigator."""

import numpy as np
import pytest
import shapely

from oa_rl_core.config.run import load_config
from oa_rl_core.geometry import Frame
from oa_rl_core.navigation import Navigator
from oa_rl_core.navigation.controllers import CLASSICAL
from oa_rl_core.navigation.evaluation import drives
from oa_rl_core.navigation.local_map import WIDEST_GAP, build_local_map, gap_at, update_local_map
from oa_rl_core.perception.surroundings import build_body, empty_surroundings
from oa_rl_core.task.rules import Outcome

CAVES = {"generate": ["caves"], "distance": [2, 3]}


def play(navigator, episodes=1):
    robot = navigator.task.robot
    config = load_config(task="navigate", robot=robot, world=CAVES, episodes=episodes, seed=500)
    return list(drives(config, navigator, has_map=False))


@pytest.mark.parametrize("name", CLASSICAL)
@pytest.mark.parametrize(
    ("robot", "max_speed"), [("jackal", None), ("jackal", 0.5), ("turtlebot3_burger", None)]
)
def test_it_arrives(name, robot, max_speed):
    (played,) = play(Navigator(name, robot, max_speed))
    assert played.outcome == Outcome.GOAL


@pytest.mark.parametrize("name", CLASSICAL)
def test_a_second_drive_repeats_the_first(name):
    navigator = Navigator(name, "jackal")
    np.testing.assert_array_equal(play(navigator)[0].poses, play(navigator)[0].poses)


@pytest.mark.parametrize("robot", ["jackal", "turtlebot3_burger"])
def test_a_gap_is_measured_from_the_true_outline(robot):
    body = build_body(load_config(task="navigate", robot=robot).robot)
    local, around = build_local_map(body, 1.0), empty_surroundings(1)
    around.counts[0] = 1
    for x, y in np.random.default_rng(0).uniform(-0.7, 0.7, (200, 2)):
        around.returns[0, :2] = 3 - y, 2 + x
        update_local_map(local, around, 3.0, 2.0)
        true = min(shapely.Polygon(body.outline).distance(shapely.Point(x, y)), WIDEST_GAP)
        gap = max(gap_at(local, around, Frame(3.0, 2.0, 0.0, 1.0)), 0)
        # Toward the edge of its range the grid may overlook a return.
        assert gap == pytest.approx(true, abs=0.004 if true < 0.3 else 0.05)
