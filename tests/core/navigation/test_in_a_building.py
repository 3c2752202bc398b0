"""What a navigator needs on a real robot: a heading, a localiser, a mask and a mounted laser."""

import math
import time

import numpy as np
import pytest
from navigation_support import TWO_ROOMS, WALLS, Robot
from PIL import Image
from scipy.spatial.transform import Rotation

from oa_rl_core.config.driver import LaserMounting
from oa_rl_core.config.world_files.ros_map import read_keep_out
from oa_rl_core.errors import InputError
from oa_rl_core.geometry import Pose, compose, inverse, turn_between
from oa_rl_core.navigation import Navigator
from oa_rl_core.perception.surroundings import RETURNS
from oa_rl_core.perception.transforms import TransformTree, mounted_at
from oa_rl_core.planning.cell_map import CellMap

START = (-2.0, -1.0, 0.0)


def stairs():
    """A mask over the room, barred from x = -0.2 to 0.2 except above y = 0.6."""
    cells = np.zeros((80, 140), np.int8)
    cells[:52, 66:74] = 100
    return cells, 0.05, (-3.5, -2, 0)


@pytest.mark.parametrize("name", ["jackal", "pioneer3dx"])
def test_it_ends_at_the_goal_s_heading(name):
    robot = Robot(Navigator(f"navigate-{name}"), WALLS, START)
    robot.navigator.set_goal(0, 0, -2.5)
    robot.drive(40)
    assert robot.navigator.has_arrived
    assert abs(turn_between(robot.readings.pose, Pose(0, 0, -2.5))) < 0.25
    assert math.hypot(*robot.readings.pose[:2]) < 0.25


@pytest.mark.parametrize("controller", ["navigate-jackal", "dwa"])
def test_the_poses_may_be_in_any_frame_that_a_localiser_places(controller):
    robot, frame = (
        Robot(Navigator(controller, "jackal"), TWO_ROOMS["obstacles"], START),
        Pose(7, -3, 2),
    )
    robot.navigator.set_localisation(frame)
    robot.navigator.set_goal(2, -1)
    for _ in range(200):
        command = robot.command(pose=compose(inverse(frame), robot.readings.pose))
        robot.readings = robot.simulator.step(*command)
    assert robot.navigator.has_arrived
    assert math.dist(robot.readings.pose[:2], (2, -1)) < 0.25


def test_it_drives_round_a_keep_out_zone():
    robot, poses = Robot(Navigator("navigate-jackal"), WALLS, START), []
    robot.navigator.set_keep_out(*stairs())
    robot.navigator.set_goal(2, -1)
    robot.drive(30, until=lambda: poses.append(robot.readings.pose))
    assert robot.navigator.has_arrived
    assert min(y for x, y, _ in poses if abs(x) < 0.2) > 0.6 + 0.215


def test_no_controller_can_drive_into_a_keep_out_zone():
    robot = Robot(Navigator("navigate-jackal"), WALLS, START)
    robot.navigator._controller.action = lambda _: (1.0, 0.0)
    robot.navigator.set_keep_out(*stairs())
    robot.navigator.set_goal(2, -1)
    fronts = []
    robot.drive(3, until=lambda: fronts.append(robot.readings.pose.x + 0.254))
    assert -0.5 < max(fronts) < -0.2


@pytest.mark.parametrize(("start", "goal"), [((0, -1, 0), (2, -1)), (START, (0, -1))])
def test_a_start_or_a_goal_inside_a_keep_out_zone_fails_at_once(start, goal):
    robot = Robot(Navigator("navigate-jackal"), WALLS, start)
    robot.navigator.set_keep_out(*stairs())
    robot.navigator.set_goal(*goal)
    assert robot.command() == (0, 0)
    assert robot.navigator.has_failed
    assert "keep-out" in robot.navigator.reason


def test_a_mask_s_file_has_its_black_cells_the_right_way_up(tmp_path):
    Image.fromarray(np.array([[0, 205], [254, 120]], np.uint8)).save(tmp_path / "mask.pgm")
    text = "{image: mask.pgm, resolution: 0.5, origin: [1, 2, 1.5708], free_thresh: 0.25}"
    (file := tmp_path / "mask.yaml").write_text(text)
    mask = CellMap(*read_keep_out(file), is_outside_solid=False)
    places = (0.25, 2.25), (0.25, 2.75), (0.75, 2.25), (0.75, 2.75), (9, 9)
    assert [mask.holds(*place) for place in places] == [True, False, False, False, False]
    Image.new("L", (2, 2), 254).save(tmp_path / "mask.pgm")
    with pytest.raises(InputError, match="no cell is occupied"):
        read_keep_out(file)


def test_it_explores_unknown_cells_only_if_there_is_no_other_way():
    cells, _, origin = stairs()
    for depth, highest in ((52, 0.8), (80, -1.3)):
        cells[:depth, 66:74] = -1
        robot = Robot(Navigator("navigate-jackal"), WALLS, START)
        robot.navigator.set_map(cells, 0.05, origin, explores=True)
        robot.navigator.set_goal(2, -1)
        robot.command()
        assert highest < robot.navigator.route()[:, 1].max() < highest + 0.7


def test_a_route_that_is_planned_in_the_background_is_never_the_last_goal_s():
    robot = Robot(
        Navigator("navigate-jackal", plans_in_background=True), TWO_ROOMS["obstacles"], START
    )
    for goal in ((2, -1), (-2, 1)):
        robot.navigator.set_goal(*goal)
        assert robot.command() == (0, 0)
        robot.drive(30, until=lambda: time.sleep(0.001))
        assert math.dist(robot.readings.pose[:2], goal) < 0.25


def test_returns_are_placed_from_where_the_laser_is_mounted():
    places = []
    for position in ((0.055, 0.0), (0.155, -0.1)):
        robot = Robot(Navigator("navigate-jackal"), WALLS, START)
        robot.navigator.set_laser_position(*position)
        robot.command()
        around = robot.navigator.state.around
        places.append(around.returns[: around.counts[RETURNS], :2])
    np.testing.assert_allclose(places[1] - places[0], np.broadcast_to((0.1, -0.1), places[0].shape))


@pytest.mark.parametrize(("roll", "upside_down"), [(0, False), (180, True), (30, None)])
def test_the_mounting_from_a_chain_of_transforms(roll, upside_down):
    tree = TransformTree()
    tree.add("footprint", "base", (0, 0, 0.1), (0, 0, 0, 1))
    tree.add("footprint", "plate", (0.1, 0, 0.2), Rotation.from_euler("z", 90, True).as_quat())
    tree.add("plate", "laser", (0.05, 0, 0), Rotation.from_euler("x", roll, True).as_quat())
    assert not tree.add("base", "laser", (0, 0, 0), (0, 0, 0, 0))
    assert tree.between("base", "elsewhere") is None
    if upside_down is None:
        with pytest.raises(InputError, match="not level"):
            mounted_at(LaserMounting(), tree.between("base", "laser"))
        return
    laser = mounted_at(LaserMounting(), tree.between("base", "laser"))
    assert (laser.x, laser.y, round(laser.yaw), laser.upside_down) == (0.1, 0.05, 90, upside_down)


def test_a_vast_unknown_margin_costs_nothing():
    cells = np.full((2000, 2000), -1, np.int8)
    cells[991:1009, 984:1016] = 0
    robot = Robot(Navigator("navigate-jackal"), WALLS, START)
    robot.navigator.set_map(cells, 0.2, (-200, -200, 0), explores=True)
    robot.navigator.set_goal(2, 1)
    robot.drive(15)
    assert robot.navigator.has_arrived
    assert robot.navigator.planner.grid.gaps.size < 10_000


def test_a_controller_that_stops_at_the_edge_of_the_tolerance_is_taken_well_inside_it():
    robot = Robot(Navigator(lambda observation: (0, 0), "pioneer3dx"), WALLS, START)
    robot.navigator.set_goal(-1.83, -0.83)
    robot.drive(5)
    assert robot.navigator.has_arrived
    assert math.dist(robot.readings.pose[:2], (-1.83, -0.83)) < 0.15


@pytest.mark.parametrize("aside", [0.0, 0.04, 0.13, 0.17])
def test_it_never_backs_into_a_leg_that_it_has_seen_and_forgotten(aside):
    action, leg = [1.0, 0.0], {"shape": "cylinder", "at": [0, 0], "radius": 0.015}
    robot = Robot(Navigator(lambda observation: action, "pioneer3dx"), [leg], (-1, 0.5, 0))
    robot.navigator.set_goal(9, 0)
    for x in np.arange(-1, 1.25, 0.05):  # It is carried past the leg, and then across behind it.
        robot.move_to([leg], (x, np.interp(x, (0.4, 0.6), (0.5, aside)), 0))
        robot.command()
    action[0] = -1.0
    robot.drive(6)
    assert robot.readings.pose.x > 0.3
