import math

import numpy as np
import pytest
from navigation_support import OPEN_SCAN, ROBOTS, TWO_ROOMS, WALLS, Robot, box

from oa_rl_core.config.task import TaskConfig
from oa_rl_core.errors import InputError
from oa_rl_core.navigation import Navigator

START = (-2.0, -1.0, 0.0)
SEALED = [*WALLS, box(0, 0, 0.1, 4)]


def robot_among(obstacles, goal, name="jackal", has_map=False, **settings):
    navigator = Navigator(f"navigate-{name}", **settings)
    if has_map:
        navigator.set_map(TaskConfig(world={"obstacles": obstacles}).world)
    navigator.set_goal(*goal)
    return Robot(navigator, obstacles, START)


@pytest.mark.parametrize("has_map", [False, True])
@pytest.mark.parametrize("name", ROBOTS)
def test_each_shipped_policy_finds_the_door_and_stops_at_the_goal(name, has_map):
    robot = robot_among(TWO_ROOMS["obstacles"], (2, -1), name, has_map)
    robot.drive(60)
    assert robot.navigator.has_arrived
    assert math.dist(robot.readings.pose[:2], (2, -1)) < 0.25
    assert robot.command() == (0, 0)


def test_a_speed_limit_holds():
    robot = robot_among(TWO_ROOMS["obstacles"], (2, -1), max_speed=0.4)
    speeds = []
    robot.drive(60, until=lambda: speeds.append(robot.readings.velocity[0]))
    assert robot.navigator.has_arrived
    assert 0.3 < max(speeds) <= 0.4 * 1.2


@pytest.mark.parametrize("has_map", [False, True])
@pytest.mark.parametrize(
    ("goal", "reason"), [((0, -1), "inside an obstacle"), ((2, -1), "no way to the goal")]
)
def test_a_goal_that_cannot_be_reached_gets_a_zero_and_a_reason(goal, reason, has_map):
    robot = robot_among(SEALED, goal, has_map=has_map)
    robot.drive(0 if has_map else 30, until=lambda: reason in robot.navigator.reason)
    assert robot.command() == (0, 0)
    assert reason in robot.navigator.reason


@pytest.mark.parametrize("faces_the_door", [True, False])
def test_it_goes_on_when_what_barred_the_door_has_moved_away(faces_the_door):
    robot = robot_among([*TWO_ROOMS["obstacles"], box(0, 0.8, 0.3, 0.8)], (2, -1))
    robot.drive(30, until=lambda: "no way" in robot.navigator.reason)
    robot.drive(2)
    assert "no way" in robot.navigator.reason
    x, y, _ = robot.readings.pose
    robot.move_to(TWO_ROOMS["obstacles"], (x, y, 0.8 if faces_the_door else -2.3))
    if not faces_the_door:
        robot.drive(5)
        assert "no way" in robot.navigator.reason
        robot.navigator.set_goal(2, -1)
    robot.drive(40)
    assert robot.navigator.has_arrived


def test_it_avoids_what_its_map_lacks():
    robot = robot_among(WALLS, (2, -1), has_map=True)
    robot.move_to(TWO_ROOMS["obstacles"], START)
    robot.drive(30)
    assert robot.navigator.has_arrived


def test_the_unknown_cells_of_a_given_map_are_impassable():
    cells = np.zeros((40, 70), np.int8)
    cells[:, 35] = -1
    robot = robot_among(WALLS, (2, -1))
    robot.navigator.set_map(cells, 0.1, (-3.5, -2, 0))
    assert robot.command() == (0, 0)
    assert "no way" in robot.navigator.reason


@pytest.mark.parametrize("reading", [math.nan, 0.0, -1.0])
def test_a_dead_laser_stops_it_until_the_laser_is_back(reading):
    robot = robot_among(WALLS, (2, -1))
    robot.drive(0.5)
    assert robot.command(robot.scan._replace(ranges=[reading] * 720)) == (0, 0)
    assert "blind" in robot.navigator.reason
    assert robot.command()[0] > 0


@pytest.mark.parametrize("reading", [math.nan, 0.0])
def test_a_laser_that_gives_open_space_as_nothing_still_drives(reading):
    robot = robot_among([box(0, 0.5, 6, 0.1)], (2, -1))
    for _ in range(80):
        ranges = np.where(np.isinf(robot.scan.ranges), reading, robot.scan.ranges)
        robot.readings = robot.simulator.step(*robot.command(robot.scan._replace(ranges=ranges)))
    assert robot.navigator.has_arrived


def test_a_frozen_laser_stops_it():
    robot = robot_among(WALLS, (2, -1))
    frozen = robot.scan
    for _ in range(10):
        robot.readings = robot.simulator.step(*(command := robot.command(frozen)))
    assert command == (0, 0)
    assert "frozen" in robot.navigator.reason


def test_a_jump_in_the_odometry_stops_it_until_the_goal_is_set_again():
    robot = robot_among(WALLS, (2, -1))
    robot.drive(0.3)
    for _ in range(2):
        assert robot.command(pose=(1.0, 1.0, 0.0)) == (0, 0)
        assert "odometry jumped" in robot.navigator.reason
    robot.navigator.set_goal(3, 1)
    assert robot.command(pose=(1.0, 1.0, 0.0))[0] > 0


def test_it_brakes_if_it_is_already_too_fast_for_a_wall():
    robot = robot_among([box(-1, -1, 0.1, 1)], (2, -1))
    assert robot.navigator.command(robot.scan, START, (2.0, 0.0), 0.0) == (0, 0)


@pytest.mark.parametrize(
    ("goal", "pose", "reason"),
    [
        (None, START, "no goal"),
        ((900, 900), START, "too far"),
        ((1, 1), (math.nan, 0, 0), "finite"),
    ],
)
def test_other_causes_get_a_zero_and_a_reason(goal, pose, reason):
    navigator = Navigator("navigate-jackal")
    if goal:
        navigator.set_goal(*goal)
    assert navigator.command(OPEN_SCAN, pose, (0, 0), 0.0) == (0, 0)
    assert reason in navigator.reason


def test_a_long_drive_outgrows_the_first_grid():
    robot = robot_among([box(20, -1, 0.3, 3)], (2, -1))
    for goal in (2, 18, 40):
        robot.navigator.set_goal(goal, -1)
        robot.drive(30)
        assert robot.navigator.has_arrived


@pytest.mark.parametrize(
    ("controller", "robot", "message"),
    [
        ("navigate-jackal", "turtlebot4", "for the robot jackal"),
        ("pioneer3dx", None, "for the thesis task"),
        ("dwa", "thesis", "needs drive and gate"),
    ],
)
def test_a_controller_that_does_not_fit_is_refused_in_one_line(controller, robot, message):
    with pytest.raises(InputError, match=message) as caught:
        Navigator(controller, robot)
    assert "\n" not in str(caught.value)
