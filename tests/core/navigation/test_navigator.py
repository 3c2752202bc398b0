import math
import pickle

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


@pytest.mark.parametrize("is_turned_round", [True, False])
def test_it_goes_on_when_what_barred_the_door_has_moved_away(is_turned_round):
    robot = robot_among([*TWO_ROOMS["obstacles"], box(0, 0.8, 0.3, 0.8)], (2, -1))
    robot.drive(30, until=lambda: "no way" in robot.navigator.reason)
    robot.drive(2)
    assert "no way" in robot.navigator.reason
    robot.move_to(TWO_ROOMS["obstacles"], robot.readings.pose)
    robot.drive(5)
    assert "no way" in robot.navigator.reason  # The door is behind it.
    if is_turned_round:
        for _ in range(30):
            robot.command()
            robot.readings = robot.simulator.step(0, 1)
    else:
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
def test_a_covered_part_of_the_laser_stops_it(reading):
    robot = robot_among(TWO_ROOMS["obstacles"], (2, -1))
    ranges = np.where(np.abs(robot.scan.bearings) < 0.1, reading, robot.scan.ranges)
    assert robot.command(robot.scan._replace(ranges=ranges)) == (0, 0)
    assert "blind" in robot.navigator.reason


def test_it_does_not_reverse_into_the_masked_part_of_a_full_sweep():
    navigator = Navigator(
        "dwa", {"size": [0.6, 0.45], "max_speed": 0.8, "laser": {"field_of_view": 360}}
    )
    robot = Robot(navigator, [box(0.4, 0, 0.1, 3), box(-0.43, 0, 0.1, 3)], (0, 0, 0))
    navigator.set_goal(-3, 0)
    for _ in range(12):
        ranges = np.where(np.abs(robot.scan.bearings) > 1.75, math.nan, robot.scan.ranges)
        robot.readings = robot.simulator.step(*robot.command(robot.scan._replace(ranges=ranges)))
        assert not robot.readings.bumped
        assert robot.readings.pose.x > -0.03


def test_it_drives_no_faster_than_it_can_stop_within_its_sight():
    navigator = Navigator("dwa", {"size": [0.6, 0.45], "max_speed": 1.5, "laser": {"range_max": 2}})
    robot = Robot(navigator, [box(12, 0, 0.1, 6)], (0, 0, 0))
    navigator.set_goal(20, 0)
    robot.drive(20)
    assert robot.readings.pose.x > 10


@pytest.mark.parametrize(("y", "reason"), [(1.75, "arrived"), (1.85, "too close")])
def test_a_goal_beside_a_wall_gets_an_answer(y, reason):
    robot = robot_among(WALLS, (-2, y), goal_tolerance=0.25 if reason == "arrived" else 0.1)
    robot.drive(25)
    assert robot.command() == (0, 0)
    assert reason in robot.navigator.reason


def test_it_stands_still_while_it_is_called_too_seldom():
    robot = robot_among(WALLS, (2, -1))
    robot.drive(0.3)
    robot.now += 0.2
    assert robot.command() == (0, 0)
    assert "last command" in robot.navigator.reason
    assert robot.command()[0] > 0


def test_a_frozen_pose_stops_it():
    robot = robot_among(WALLS, (2, -1))
    for _ in range(15):
        robot.readings = robot.simulator.step(*(command := robot.command(pose=START)))
    assert command == (0, 0)
    assert "pose stays the same" in robot.navigator.reason


def test_a_robot_may_be_moved_before_it_gets_a_goal():
    robot = robot_among(WALLS, (2, -1))
    robot.command()
    robot.move_to(WALLS, (0, 1, 2))
    robot.navigator.set_goal(2, -1)
    robot.drive(15)
    assert robot.navigator.has_arrived


def test_wrong_units_get_a_zero_and_a_reason():
    robot = robot_among(WALLS, (2, -1))
    assert robot.command(robot.scan._replace(ranges=1000 * robot.scan.ranges)) == (0, 0)
    assert "in metres" in robot.navigator.reason
    assert robot.navigator.command(robot.scan, START, (300, 0), robot.now) == (0, 0)
    assert "m/s" in robot.navigator.reason


def test_the_widest_tolerance_does_not_make_a_far_goal_arrived():
    robot = robot_among([], (50, 0), goal_tolerance=2)
    assert robot.command()[0] > 0
    with pytest.raises(InputError, match="goal_tolerance"):
        Navigator("dwa", goal_tolerance=2.1)


def test_a_flat_list_of_cells_is_refused():
    with pytest.raises(InputError, match="as rows"):
        Navigator("navigate-jackal").set_map([0] * 100, 0.05)


@pytest.mark.parametrize("reading", [math.nan, 0.0])
def test_a_laser_that_gives_open_space_as_nothing_drives_if_that_is_said(reading):
    robot = robot_among([box(0, 0.5, 6, 0.1)], (2, -1), invalid_is_open=True)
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


@pytest.mark.parametrize("pose", [(1.0, 1.0, 0.0), (-2.0, -1.0, 1.2)])
def test_a_jump_in_the_odometry_stops_it_until_the_goal_is_set_again(pose):
    robot = robot_among(WALLS, (2, -1))
    robot.drive(0.3)
    for _ in range(2):
        assert robot.command(pose=pose) == (0, 0)
        assert "odometry jumped" in robot.navigator.reason
    robot.navigator.set_goal(3, 1)
    assert robot.command(pose=pose) != (0, 0)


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


@pytest.mark.parametrize(
    ("offset", "age", "fits"),
    [
        ((0, 0, 0), 0.1, True),
        ((math.nan, 0, 0), 0.1, False),
        ((0, 0, math.inf), 0.1, False),
        ((3, 0, 0), 0.1, False),
        ((0, 0, 0), math.nan, False),
        ((0, 0, 0), 5, False),
        ((0, 0, 0), -5, False),
    ],
)
def test_a_scan_s_own_pose_and_time_must_fit_the_present_ones(offset, age, fits):
    robot = robot_among(TWO_ROOMS["obstacles"], (2, -1))
    scanned = np.add(START, offset).tolist(), 7 - age
    command = robot.navigator.command(robot.scan, START, (0, 0), 7, scanned)
    assert (command != (0, 0), "does not fit" not in robot.navigator.reason) == (fits, fits)


def test_a_place_that_is_not_finite_is_refused():
    navigator = Navigator("navigate-jackal")
    with pytest.raises(InputError, match="localisation must be finite"):
        navigator.set_localisation((math.nan, 0, 0))
    with pytest.raises(InputError, match="position must be finite"):
        navigator.set_laser_position(math.inf, 0)


def test_a_pickled_navigator_drives_on_alike():
    robot = robot_among(TWO_ROOMS["obstacles"], (2, -1))
    robot.drive(1)
    copy = pickle.loads(pickle.dumps(robot.navigator))
    command = robot.command()
    assert copy.command(robot.scan, robot.readings.pose, robot.readings.velocity, robot.now) == (
        command
    )
    assert command != (0, 0)
