import math

import numpy as np
import pytest
from navigation_support import ROBOTS, WALLS

from oa_rl_core.config.driver import LaserMounting
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.geometry import Pose
from oa_rl_core.navigation.gate import NavigatorGate
from oa_rl_core.perception import Scan
from oa_rl_core.safety.freshness import AGENT, ODOMETRY, SCAN
from oa_rl_core.safety.latch import Stop
from oa_rl_core.task.embedded import EmbeddedSimulator

CYCLE = 0.05


class Gated:
    """A robot whose scans reach the gate a cycle late."""

    def __init__(self, robot="jackal", max_speed=0.5):
        world = {"obstacles": WALLS, "starts": [[1, 0]], "goal": {"at": [-2, 0]}}
        self.task = TaskConfig(
            task="navigate", robot=robot, world=world, navigation={"max_speed": max_speed}
        )
        self.simulator = EmbeddedSimulator(self.task.with_period(CYCLE))
        self.simulator.switch_off_gate_rule()
        self.gate, self.cycles = NavigatorGate(self.task, [], LaserMounting()), 0
        self.true = self.earlier = self.simulator.reset(Pose(1.0, 0.0, 0.0))
        self.run(0.5)

    @property
    def now(self):
        return self.cycles * CYCLE

    def run(self, seconds, command=(0.0, 0.0), has_laser=True, obeys=True):
        gate, laser, sent = self.gate, self.task.robot.laser, []
        for _ in range(round(seconds / CYCLE)):
            self.cycles += 1
            gate.heard(ODOMETRY, self.now, 0.0, self.now)
            gate.locate(self.true.pose, self.true.velocity, self.now)
            if has_laser and self.cycles % math.ceil(1 / laser.rate / CYCLE) == 0:
                limits = laser.angle_min, laser.angle_increment, laser.range_min, laser.range_max
                gate.heard(SCAN, self.now, CYCLE, self.now)
                gate.see(Scan(self.earlier.ranges, *limits), 0.0, self.now)
            if self.cycles % 2:
                gate.heard(AGENT, self.now, 0.0, self.now)
                gate.propose(*command)
            sent.append(gate.tick(self.now))
            self.earlier, self.true = self.true, self.simulator.step(*np.multiply(sent[-1], obeys))
            assert not self.true.bumped
        return np.abs(sent).max(axis=0)


@pytest.mark.parametrize("robot", ROBOTS)
def test_a_reckless_agent_is_slowed_and_paused_and_touches_nothing(robot):
    gated, rng = Gated(robot), np.random.default_rng(0)
    assert not gated.run(0.5, (1.0, 0.0)).any()
    gated.gate.begin_goal(gated.now)
    assert gated.run(14, (9.0, 0.0))[0] == min(0.5, gated.task.robot.gate.max_speed)
    assert 3.0 < gated.true.pose.x < 3.45
    for _ in range(25):
        gated.run(1, rng.uniform((-1, -3), (2, 3)))
    assert not gated.gate.stopped_by


def test_a_fault_during_a_drive_needs_start_and_one_at_rest_does_not():
    gate = (gated := Gated()).gate
    gated.run(0.5, has_laser=False)
    assert "scan is stale" in gate.refusal(gated.now)
    gated.run(0.2)
    gate.begin_goal(gated.now)
    assert gated.run(0.5, (0.3, 0.0), has_laser=False).any()
    gated.run(0.2)
    gate.end_goal()
    gate.begin_goal(gated.now)
    assert not gated.run(0.5, (0.3, 0.0)).any()
    assert gate.refusal(gated.now).endswith("call start")
    assert not gate.start(gated.now)
    assert not gated.run(0.5, (0.3, 0.0)).any()
    gate.begin_goal(gated.now)
    assert gated.run(0.5, (0.3, 0.0)).any()


def test_a_bumper_at_rest_latches_and_a_joystick_does_not_undo_that():
    gate = (gated := Gated()).gate
    gate.set_fault("bumper", Stop("pressed", True, needs_start=True))
    gate.take_over(gated.now)
    gate.set_fault("bumper", None)
    gated.run(1.5)
    assert gate.refusal(gated.now) == "pressed; call start"


def test_motors_that_are_off_latch_and_a_creep_does_not():
    gate = (gated := Gated()).gate
    gate.begin_goal(gated.now)
    gated.run(4, (0.002, 0.0))
    assert not gate.stopped_by
    gated.run(2, (0.3, 0.0), obeys=False)
    assert "motors off" in gate.stopped_by.cause


@pytest.mark.parametrize(("robot", "command"), [("jackal", (2.0, 0.0)), ("pioneer3dx", (0.4, 0.0))])
def test_setting_off_after_a_rest_is_not_taken_for_motors_that_are_off(robot, command):
    gate = (gated := Gated(robot, max_speed=2)).gate
    gate.begin_goal(gated.now)
    gated.run(3)
    gated.run(0.5, command, obeys=False)
    gated.run(1.5, command)
    assert not gate.stopped_by


@pytest.mark.parametrize(("no_return", "is_blind"), [("inf", True), ("nan", False), (0, False)])
def test_only_the_preset_can_make_nothing_mean_open_space(no_return, is_blind):
    gated, ranges = Gated(), np.full(720, 2, np.float32)
    gated.gate = NavigatorGate(gated.task, [], LaserMounting(no_return=no_return))
    gated.run(0.3)
    ranges[300:420] = math.nan
    gated.gate.see(Scan(ranges, -2.356, 0.00655, 0.1, 30.0), 0.0, gated.now)
    assert ("laser.no_return" in gated.gate.refusal(gated.now)) == is_blind
