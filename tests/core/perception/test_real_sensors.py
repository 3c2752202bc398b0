import math
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from oa_rl_core.config.driver import GoalObject, LaserMounting
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.config.world import GOAL_RGB
from oa_rl_core.errors import InputError
from oa_rl_core.geometry import Pose, frame_at, to_world
from oa_rl_core.perception import NOT_SEEN, goal_strip, sector_ranges
from oa_rl_core.perception.blob import goal_blob, pick_colour, sight
from oa_rl_core.perception.goal import colour_mask, count_columns
from oa_rl_core.perception.images import as_seen_by, decode
from oa_rl_core.perception.mounting import Scan, mounted, policy_sectors
from oa_rl_core.safety.arrival import has_arrived
from oa_rl_core.task.embedded import EmbeddedSimulator

TASK = TaskConfig(robot="pioneer3dx")
CAMERA, GOAL = TASK.robot.camera, GoalObject()
PACKINGS = {
    "rgb8": None,
    "bgr8": cv2.COLOR_RGB2BGR,
    "rgba8": cv2.COLOR_RGB2RGBA,
    "bgra8": cv2.COLOR_RGB2BGRA,
    "yuv422_yuy2": cv2.COLOR_RGB2YUV_YUY2,
    "yuv422": cv2.COLOR_RGB2YUV_UYVY,
}


def photo(pose, **lens):
    robot = TASK.robot.with_changes(camera=CAMERA.with_changes(**lens))
    return EmbeddedSimulator(TASK.with_changes(robot=robot)).reset(pose).image


def counts_in(rgb, field_of_view=58):
    view = as_seen_by(CAMERA, rgb, field_of_view)
    return count_columns(goal_blob(view, GOAL.hsv_low, GOAL.hsv_high, TASK))


def strip_in(rgb, field_of_view=58):
    return goal_strip(counts_in(rgb, field_of_view), 11, 100)


def facing_strip(strip):
    """From 3.5 m, with nothing in between and the goal in the middle of that strip."""
    return Pose(-3.5, 0, -math.atan((5 - strip) * 320 / 11 / CAMERA.focal_length))


@pytest.mark.parametrize("encoding", PACKINGS)
@pytest.mark.parametrize("padding", [0, 6])
def test_every_encoding_and_row_padding(encoding, padding):
    rgb = photo(facing_strip(2))
    packed = (rgb if encoding == "rgb8" else cv2.cvtColor(rgb, PACKINGS[encoding])).reshape(240, -1)
    rows = np.pad(packed, ((0, 0), (0, padding)))
    decoded = decode(rows.tobytes(), 320, 240, rows.shape[1], encoding)
    assert np.abs(decoded.astype(int) - rgb).mean() < 2
    assert strip_in(decoded) == 2


@pytest.mark.parametrize(
    "fields", [(b"", 0, 0, 0, "rgb8"), (b"123", 2, 2, 6, "rgb8"), (b"1", 1, 1, 1, "mono8")]
)
def test_an_image_that_cannot_be_read_is_refused(fields):
    with pytest.raises(InputError):
        decode(*fields)


@pytest.mark.parametrize(
    ("columns", "rows", "degrees"), [(640, 480, 58), (1280, 720, 90), (161, 121, 70)]
)
def test_another_lens_maps_to_the_trained_strips_by_bearing(columns, rows, degrees):
    lens = {"columns": columns, "rows": rows, "field_of_view": degrees}
    assert [strip_in(photo(facing_strip(s), **lens), degrees) for s in range(11)] == list(range(11))
    assert strip_in(photo(Pose(-3.5, 0, 0.62), **lens), degrees) == NOT_SEEN


def test_a_narrower_lens_fills_the_middle_strips():
    assert [strip_in(photo(facing_strip(s), field_of_view=40), 40) for s in (0, 3, 7)] == [
        NOT_SEEN,
        3,
        7,
    ]


@pytest.mark.parametrize(("light", "noise"), [(1, 0), (0.15, 3), (1, 40), (0.4, 15)])
def test_the_goal_survives_dim_light_noise_and_small_pink_things(light, noise):
    rng = np.random.default_rng(0)
    for pose, expected in ((facing_strip(8), 8), (Pose(-3.5, 0, 3), NOT_SEEN)):
        rgb = photo(pose)
        for top in (20, 70, 120, 170):
            rgb[top : top + 16, 35:51] = GOAL_RGB
        rgb[180:220, 100:140] = GOAL_RGB  # Larger, but on the floor.
        spoiled = (rgb * light + rng.normal(0, noise, rgb.shape)).clip(0, 255).astype(np.uint8)
        assert strip_in(spoiled) == expected


@pytest.mark.parametrize("colour", [GOAL_RGB, (220, 30, 35), (20, 180, 60)])
def test_a_colour_picked_from_a_photo_finds_the_goal_in_dimmer_light(colour):
    rgb = np.full((100, 100, 3), 150, np.uint8)
    rgb[20:80, 30:70] = np.clip(colour + np.random.default_rng(0).normal(0, 6, (60, 40, 3)), 0, 255)
    mask = colour_mask(rgb // 3, *pick_colour(rgb)) > 0
    assert mask[20:80, 30:70].mean() > 0.98
    assert mask.sum() <= 60 * 40


def test_a_photo_with_no_colour_in_the_middle_is_refused():
    with pytest.raises(InputError, match="strong colour"):
        pick_colour(np.full((50, 50, 3), 128, np.uint8))


def test_a_laser_s_mounting_and_error_codes():
    ranges = np.full(360, 5.0)
    ranges[90], ranges[170:191] = 1.0, 8.191
    message = SimpleNamespace(
        ranges=ranges, angle_min=0, angle_increment=math.radians(1), range_min=0.1, range_max=8
    )
    backward = LaserMounting(yaw=180, error_ranges=[8.191])
    assert sector_ranges(*mounted(message, backward)).tolist() == [*[5] * 5, 0, *[5] * 4, 1]
    flipped = LaserMounting(yaw=180, upside_down=True)
    assert sector_ranges(*mounted(message, flipped)).tolist() == [1, *[5] * 4, 8, *[5] * 5]


def arrived_at(pose, task=TASK):
    readings, laser = EmbeddedSimulator(task).reset(pose), task.robot.laser
    scan = Scan(
        readings.ranges, laser.angle_min, laser.angle_increment, laser.range_min, laser.range_max
    )
    return has_arrived(task, scan, sight(counts_in(readings.image), CAMERA, 0.2))


@pytest.mark.parametrize("heading", [-0.3, 0, 0.25])
def test_arrival_is_within_a_metre_of_the_goal(heading):
    distances = (2.0, 1.2, 1.01, 0.95, 0.7)
    assert [arrived_at(Pose(-d, 0, heading)) for d in distances] == [
        False,
        False,
        False,
        True,
        True,
    ]


@pytest.mark.parametrize("start", TASK.world.starts)
def test_an_obstacle_on_the_goal_s_bearing_is_not_an_arrival(start):
    for share in (1, 0.85):
        x, y = share * start[0], share * start[1]
        assert not arrived_at(Pose(x, y, math.atan2(-y, -x)))


def test_something_large_and_pink_far_away_is_not_an_arrival():
    wall = TASK.with_changes(world={"goal": {"at": [0, 0], "radius": 0.7}, "starts": [[-3, 0]]})
    readings, laser = EmbeddedSimulator(wall).reset(Pose(-3, 0, 0)), TASK.robot.laser
    sighting = sight(counts_in(readings.image), CAMERA, 0.2)
    assert sighting.distance < 1
    assert not has_arrived(
        TASK, Scan(readings.ranges, laser.angle_min, laser.angle_increment, 0.05, 8), sighting
    )


def scan_from(pose, laser):
    """The scan of a laser at that x and y from the axle."""
    x, y = to_world(frame_at(pose), laser[0] - TASK.robot.laser.x, laser[1])
    quiet = TASK.robot.with_changes(laser=TASK.robot.laser.with_changes(noise=0))
    ranges = (
        EmbeddedSimulator(TASK.with_changes(robot=quiet)).reset(Pose(x, y, pose.heading)).ranges
    )
    return Scan(ranges, quiet.laser.angle_min, quiet.laser.angle_increment, 0.05, 8.0)


@pytest.mark.parametrize("laser", [(0.12, 0.0), (-0.1, 0.0), (0.02, 0.15), (0.1, -0.1)])
def test_a_laser_elsewhere_gives_the_trained_sectors_and_the_same_arrival(laser):
    robot, trained = TASK.robot, (TASK.robot.laser.x, 0.0)
    for distance, has_come in ((1.02, False), (0.94, True)):
        pose = Pose(-distance, 0.0, 0.2)
        sighting = sight(counts_in(photo(pose)), CAMERA, 0.2)
        assert has_arrived(TASK, scan_from(pose, laser), sighting, laser) == has_come
        expected = sector_ranges(*scan_from(pose, trained), max_range=1.2)
        assert expected.min() < 0.85
        sectors = policy_sectors(scan_from(pose, laser), robot, laser, 11, 1.2)
        assert sectors == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("laser", [(0.02, 0.0), (0.1, 0.05)])
@pytest.mark.parametrize(("reading", "expected"), [(0, 8), (math.nan, 8), (9, 8), (-1, 0)])
def test_a_policy_sees_an_open_doorway_as_open(reading, expected, laser):
    ranges = np.full(361, 2, np.float32)
    ranges[140:220] = reading
    scan = Scan(ranges, -math.pi / 2, math.radians(0.5), 0.05, 8.0)
    assert policy_sectors(scan, TASK.robot, laser, 11, 8.0)[5] == expected
