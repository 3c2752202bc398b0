"""The gate with sensors as their drivers really behave, and its memory of returns."""

import math

import numpy as np
import pytest

from oa_rl_core.config.task import TaskConfig
from oa_rl_core.geometry import Pose
from oa_rl_core.perception.mounting import Scan
from oa_rl_core.safety.gate import SafetyGate
from oa_rl_core.safety.memory import LIFETIME, build_memory, remember

ROBOT = TaskConfig(robot="pioneer3dx").robot
MASKED = 9.0  # range_max + 1
NO_ECHO = [0.0, math.nan, MASKED]


def scan_with(beams=slice(0), reading=0.0, elsewhere=3.0):
    ranges = np.full(361, elsewhere, np.float32)
    ranges[beams] = reading
    return Scan(ranges, -math.pi / 2, math.radians(0.5), 0.05, 8.0)


class Sensors:
    """They feed a gate, and the robot stays wherever the test puts it."""

    def __init__(self, scan=None, rate=10, scan_age=0.0, camera_age=0.0, **settings):
        self.gate, self.ticks = SafetyGate(ROBOT, [], **settings), 0
        self.scan, self.pose = scan or scan_with(), Pose(0.0, 0.0, 0.0)
        self.period, self.ages = 1 / rate, {"scan": scan_age, "camera": camera_age}
        self.run(1)

    def run(self, seconds, silent=(), frozen=()):
        for _ in range(round(seconds / 0.02)):
            self.ticks += 1
            now, ages = self.ticks * 0.02, self.ages | {"sectors": self.ages["scan"]}
            is_due = self.ticks % round(self.period / 0.02) == 0
            for name in ["odometry", "agent", "camera", *["scan", "sectors"] * is_due]:
                if name not in silent:
                    self.gate.heard(name, 0 if name in frozen else now, ages.get(name, 0.0), now)
            self.gate.locate(self.pose, now)
            if is_due and "scan" not in silent:
                self.gate.see(self.scan)
            self.gate.tick(now)
        return self.gate.stopped_by and self.gate.stopped_by.cause

    def start(self):
        return "; ".join(stop.cause for stop in self.gate.start(self.ticks * 0.02))

    def may_drive(self, speed=0.4):
        refusal = self.start()
        self.gate.propose(speed, 0.0)
        cause = self.run(0.02)
        self.gate.propose(math.nan, 0.0)
        return not (refusal or cause)


@pytest.mark.parametrize("reading", NO_ECHO)
def test_an_open_doorway_does_not_stop_it(reading):
    assert Sensors(scan_with(slice(130, 230), reading)).may_drive()


@pytest.mark.parametrize("reading", [*NO_ECHO, math.inf])
def test_an_empty_scan_needs_open_ground(reading):
    empty = scan_with(elsewhere=reading)
    assert "open_ground" in Sensors(empty).start()
    assert Sensors(empty, open_ground=True).may_drive()


@pytest.mark.parametrize("open_ground", [False, True])
@pytest.mark.parametrize("reading", [0.01, 0.06, -1, -math.inf])
def test_a_covered_laser_stops_it(reading, open_ground):
    sensors = Sensors(open_ground=open_ground)
    assert sensors.start() == ""
    sensors.scan = scan_with(slice(150, 210), reading)
    assert sensors.run(0.1)


@pytest.mark.parametrize("reading", [0, math.nan])
def test_a_round_laser_whose_front_is_covered_stops_it(reading):
    ranges = np.full(360, 2, np.float32)
    ranges[:100] = ranges[-100:] = reading
    assert "no return ahead" in Sensors(Scan(ranges, 0.0, math.radians(1), 0.12, 3.5)).start()


@pytest.mark.parametrize("reading", [0, math.nan])
def test_a_laser_that_has_sent_infinity_does_not_mean_open_space_by_anything_else(reading):
    sensors = Sensors(scan_with(elsewhere=math.inf), open_ground=True)
    sensors.scan = scan_with(elsewhere=reading)
    sensors.run(0.1)
    assert "blind" in sensors.start()


@pytest.mark.parametrize("how", ["silent", "frozen"])
def test_a_5_hz_laser_stamped_at_the_start_of_its_sweep_drives_until_it_fails(how):
    sensors = Sensors(rate=5, scan_age=0.23)
    assert (sensors.start(), sensors.run(5)) == ("", None)
    assert sensors.run(0.5, **{how: ["scan"]}).startswith("scan is stale")


def test_a_2_hz_laser_is_too_slow():
    sensors = Sensors(rate=2, scan_age=0.5)
    sensors.start()
    assert sensors.run(1).startswith("scan is stale")


@pytest.mark.parametrize("stamps_start", [False, True])
def test_a_slow_laser_lengthens_the_stopping_distance(stamps_start):
    wall = scan_with(slice(170, 190), 0.76)
    assert Sensors(wall, rate=50, scan_age=0.02 * stamps_start).may_drive()
    assert not Sensors(wall, rate=5, scan_age=0.2 * stamps_start).may_drive()


@pytest.mark.parametrize("how", ["silent", "frozen", "behind"])
@pytest.mark.parametrize("offset", [0, 0.3, 0.7, 1])
def test_a_camera_whose_stamps_are_early_by_a_constant_drives_until_it_fails(offset, how):
    sensors = Sensors(camera_age=offset + 0.05)
    assert (sensors.start(), sensors.run(2)) == ("", None)
    sensors.ages["camera"] += 0.5 * (how == "behind")
    failure = {} if how == "behind" else {how: ["camera"]}
    assert sensors.run(0.54, **failure).startswith("camera is stale")


def test_a_camera_may_restart_with_another_offset_but_not_a_huge_one():
    sensors = Sensors(camera_age=2)
    assert "camera is stale" in sensors.start()
    for offset in (0.1, 0.9):
        sensors.ages["camera"] = offset
        sensors.run(1)
        assert sensors.may_drive()


def test_it_states_the_thinnest_obstacle_that_it_is_sure_to_see():
    sensors = Sensors()
    assert sensors.gate.describe_laser(sensors.scan) == (
        "laser: 10 Hz, at x 0.02 and y 0 m; sure to see an obstacle 8 mm thick in time to stop"
    )


@pytest.mark.parametrize(
    ("laser", "may_drive"), [((0.02, 0), False), ((0.15, 0), True), ((0.02, 0.18), True)]
)
def test_returns_are_placed_from_where_the_laser_is(laser, may_drive):
    assert Sensors(scan_with(200, 0.7), laser=laser).may_drive() == may_drive


def after_a_return_is_replaced(distance, reading, beams=180):
    sensors = Sensors(scan_with(180, distance))
    sensors.scan = scan_with(beams, reading)
    sensors.run(0.2)
    return sensors


@pytest.mark.parametrize("beams", [180, slice(176, 185)])
@pytest.mark.parametrize("reading", [*NO_ECHO, -1, 0.01])
def test_an_invalid_beam_never_clears_a_near_return_but_a_far_one_expires(reading, beams):
    near, far = (after_a_return_is_replaced(distance, reading, beams) for distance in (0.45, 0.7))
    assert not far.may_drive()
    far.run(LIFETIME)
    assert far.may_drive()
    near.run(10 * LIFETIME)
    assert not near.may_drive()
    assert near.gate.clear_memory()
    assert near.may_drive()


def test_a_valid_beam_clears_what_has_gone_but_one_infinity_does_not():
    assert after_a_return_is_replaced(0.45, 3.0).may_drive()
    sensors = after_a_return_is_replaced(0.45, math.inf)
    assert not sensors.may_drive()
    sensors.run(0.5)
    assert sensors.may_drive()


def test_a_leg_is_not_cleared_by_sparse_beams_that_pass_either_side():
    ranges = np.full(37, 3, np.float32)
    ranges[18] = 0.45
    sensors = Sensors(Scan(ranges, -math.pi / 2, math.radians(5), 0.05, 8.0), thinnest_obstacle=0.1)
    sensors.pose, ranges[18] = Pose(0.0, 0.0, math.radians(2.5)), 3
    sensors.run(5)
    assert not sensors.may_drive()


def test_what_was_inside_the_outline_is_not_remembered():
    sensors = after_a_return_is_replaced(-math.inf, 3.0)
    assert sensors.may_drive()


def test_the_memory_cannot_be_cleared_while_driving():
    sensors = Sensors()
    sensors.start()
    assert not sensors.gate.clear_memory()


def test_odometry_that_is_not_finite_is_a_fault():
    sensors = Sensors()
    sensors.start()
    sensors.pose = Pose(math.nan, 0.0, 0.0)
    assert sensors.run(0.2) == "the odometry is not finite"


def test_a_full_memory_gives_up_its_farthest_returns():
    memory, here = build_memory(0.3, 2.0, capacity=100), Pose(0.0, 0.0, 0.0)
    remember(memory, np.array([(0.4, 0.0), *[(1.9, 0.0)] * 500]), here, here, 0.0)
    assert memory.scene.members[0, 1] <= 100
    assert memory.scene.circles[0, 0] == 0.4
