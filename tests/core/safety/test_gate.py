import math

import numpy as np
import pytest
from support import free_poses, mixed_task

from oa_rl_core.config.task import TaskConfig
from oa_rl_core.geometry import STILL, Pose
from oa_rl_core.perception.mounting import Scan
from oa_rl_core.safety.gate import AGENT, SafetyGate, Stop
from oa_rl_core.task.embedded import EmbeddedSimulator

TASK = TaskConfig(robot="pioneer3dx")
ROBOT, LASER = TASK.robot, TASK.robot.laser
SENSORS = ("scan", "sectors", "camera", "odometry", "bumper")
OPEN = np.full(361, np.inf, np.float32)


def scan_of(ranges):
    return Scan(np.array(ranges, np.float32), LASER.angle_min, LASER.angle_increment, 0.05, 8.0)


class Rig:
    """A gate that has been started, with a clock that the test turns."""

    def __init__(self, ranges=OPEN, open_ground=True):
        self.gate, self.now = SafetyGate(ROBOT, ["bumper"], open_ground), 100.0
        self.gate.see(scan_of(ranges))
        self.run(0.02)
        self.refusals = self.gate.start(self.now)

    def run(self, seconds, silent=None, repeating=None, stuck=False):
        for _ in range(round(seconds / 0.02)):
            self.now += 0.02
            for name in {*SENSORS, AGENT} - {silent}:
                self.gate.heard(name, 0 if name == repeating else self.now, 0.0, self.now)
            self.gate.locate(Pose(0.0 if stuck else self.now, 0.0, 0.0), self.now)
            command = self.gate.tick(self.now)
        return command


def test_it_begins_stopped_and_names_what_is_missing():
    gate = SafetyGate(ROBOT, ["bumper"])
    gate.propose(0.2, 0)
    assert gate.tick(0) == STILL
    assert {stop.cause for stop in gate.start(0)} == {f"nothing from {name}" for name in SENSORS}


def test_a_stop_latches_and_a_new_start_forgets_the_old_command():
    rig = Rig()
    rig.gate.propose(0.2, 0.1)
    assert rig.run(1) == (0.2, 0.1)
    rig.gate.set_fault("button", Stop("emergency stop"))
    assert rig.gate.start(rig.now) == [Stop("emergency stop")]
    rig.gate.set_fault("button", None)
    rig.gate.propose(0.2, 0.1)
    assert (rig.run(1), rig.gate.stopped_by.cause) == (STILL, "emergency stop")
    assert rig.gate.start(rig.now) == []
    assert rig.run(0.1) == STILL


@pytest.mark.parametrize("how", ["silent", "repeating"])
@pytest.mark.parametrize(
    ("name", "deadline"),
    [
        ("scan", 0.3),
        ("sectors", 0.3),
        ("camera", 0.5),
        ("bumper", 0.5),
        ("odometry", 0.5),
        (AGENT, 0.74),
    ],
)
def test_each_input_has_its_deadline(name, deadline, how):
    rig = Rig()
    rig.gate.propose(0.2, 0)
    assert rig.run(deadline - 0.02, **{how: name}) == (0.2, 0)
    assert rig.run(0.06, **{how: name}) == STILL
    assert rig.gate.stopped_by.cause.startswith(f"{name} is stale")


def test_a_scan_that_arrives_late_is_as_old_as_its_stamp():
    rig = Rig()
    rig.gate.heard("scan", 1, 0.4, rig.now)
    rig.gate.tick(rig.now)
    assert "scan is stale" in rig.gate.stopped_by.cause


def test_a_gate_that_has_stalled_does_not_drive_on():
    rig = Rig()
    rig.gate.propose(0.2, 0)
    rig.now += 0.4
    assert (rig.run(0.02), "stalled" in rig.gate.stopped_by.cause) == (STILL, True)


@pytest.mark.parametrize("command", [(math.nan, 0), (0.1, math.inf), (-0.1, 0)])
def test_a_senseless_or_reversing_command_stops_it(command):
    rig = Rig()
    rig.gate.propose(*command)
    assert (rig.run(0.02), "command" in rig.gate.stopped_by.cause) == (STILL, True)


def test_a_robot_whose_motors_are_off_needs_a_new_start():
    rig = Rig()
    rig.gate.propose(0.2, 0)
    assert rig.run(1.4, stuck=True) == (0.2, 0)
    assert (rig.run(0.2, stuck=True), "motors" in rig.gate.stopped_by.cause) == (STILL, True)


def test_a_clock_that_runs_ahead_is_a_fault():
    rig = Rig()
    rig.gate.heard("scan", 1, -2.0, rig.now)
    assert "clocks" in rig.gate.stopped_by.cause


@pytest.mark.parametrize("reading", [math.inf, 8.191])
def test_by_default_a_scan_with_no_return_is_a_fault(reading):
    assert "no return" in Rig(np.full(361, reading), open_ground=False).refusals[0].cause


def test_a_blind_wedge_across_two_sectors_is_a_fault():
    ranges = OPEN.copy()
    ranges[150:178] = math.nan
    assert "blind" in Rig(ranges).refusals[0].cause


@pytest.mark.parametrize(("reading", "passes"), [(0.1, True), (0.31, False)])
def test_a_round_laser_guards_the_tail_but_not_against_the_robot_itself(reading, passes):
    ranges, rig = np.full(360, 5, np.float32), Rig()
    ranges[228] = reading
    rig.gate.see(Scan(ranges, 0.0, math.radians(1), 0.05, 8.0))
    rig.gate.propose(0.0, 0.8)
    assert rig.run(0.02) == ((0, 0.8) if passes else STILL)


def test_speed_is_capped_along_the_same_arc():
    rig = Rig()
    rig.gate.propose(2.0, 1.0)
    assert rig.run(0.02) == pytest.approx((0.4, 0.2))


@pytest.mark.parametrize("invalid", [math.nan, 0, -1])
def test_a_laser_that_sees_nothing_valid_is_not_a_free_road(invalid):
    ranges = OPEN.copy()
    ranges[170:195], ranges[180] = invalid, 6
    assert "blind" in Rig(ranges).refusals[0].cause


@pytest.mark.parametrize("reading", [-math.inf, 0.06, 0.2])
def test_something_inside_or_at_the_outline_forbids_a_start(reading):
    ranges = OPEN.copy()
    ranges[180] = reading
    assert Rig(ranges).refusals == [Stop("an obstacle is in the way", True)]


@pytest.mark.parametrize(
    ("command", "passes"), [((0.16, 0), True), ((0.32, 0), False), ((0.0, 0.5), True)]
)
def test_the_faster_the_command_the_farther_it_looks(command, passes):
    ranges = OPEN.copy()
    ranges[180] = 0.42
    rig = Rig(ranges)
    rig.gate.propose(*command)
    assert rig.run(0.02) == (command if passes else STILL)


def test_the_gate_stops_a_reckless_driver_before_any_contact_ahead():
    """A robot with the profile's ramps and delay, and scans at 10 Hz. All shapes can be seen."""
    world = mixed_task().world.model_dump()
    world["obstacles"] = [shape | {"height": 0.6} for shape in world["obstacles"]]
    task = TaskConfig(
        world=world, robot=ROBOT.with_changes(gate=None), rules={"decision_period": 0.1}
    )
    simulator, rng, stops = EmbeddedSimulator(task), np.random.default_rng(0), 0
    for pose in free_poses(task, rng, 60, facing_goal=True):
        readings = simulator.reset(pose)
        rig = Rig(readings.ranges)
        for cycle in range(120):
            if cycle % 5 == 0:
                rig.gate.propose(*ROBOT.velocity(*task.actions[rng.choice([0, 3, 3, 3, 4, 5])]))
            rig.gate.see(scan_of(readings.ranges))
            readings = simulator.step(*rig.run(0.1))
            assert not readings.bumped
        stops += bool(rig.gate.stopped_by)
    assert stops > 30
