"""Whole drives through the gate. For the long run, set OA_RL_GATE_DRIVES=10000 and add -s."""

import itertools
import math
import os

import numpy as np
import pytest
from gate_drives import ROBOT, TICK, Drive, Hardware, room, scene_of

from oa_rl_core.config.task import TaskConfig
from oa_rl_core.task.physics import apply_command, build_physics, build_robot_state, gate_would_stop

DRIVES = int(os.environ.get("OA_RL_GATE_DRIVES", "96"))
RATES = (5, 10, 40)
# The gains of speed, turn rate and braking, and the delay, rounded outwards to whole ticks.
CORNERS = list(itertools.product((0.9, 1.1), (0.9, 1.1), (0.9, 1.1), (0.04, 0.26)))
TOP_SPEED, TOP_TURN_RATE = ROBOT.gate.max_speed, math.radians(ROBOT.gate.max_turn_rate)


def furnished_room(rng):
    """Nothing is within the outline's reach at the start, so the laser sees all that it can hit."""
    back, front, right, left = rng.uniform((0.36, 0.8, 0.36, 0.36), (1.0, 2.2, 1.2, 1.2))
    anywhere = rng.uniform((-back, -right), (front, left), (2, 2))
    # A robot that sets off straight passes these so closely that its tail could reach them.
    beside = rng.uniform((0.2, 0.28), (0.4, 0.31), (2, 2)) * [(1, 1), (1, -1)]
    legs = [(x, y, rng.uniform(0.01, 0.02)) for x, y in (*anywhere, *beside)]
    clear = [leg for leg in legs if math.hypot(*leg[:2]) - leg[2] > ROBOT.reach + 0.02]
    return scene_of(room(-back, front, -right, left), clear)


def random_hardware(number, rng):
    beams, field_of_view = [(361, 180), (181, 180), (541, 270), (361, 360)][rng.integers(4)]
    return Hardware(
        *CORNERS[number % len(CORNERS)],
        rate=RATES[number % len(RATES)],
        stamps_start=rng.random() < 0.5,
        beams=beams,
        field_of_view=field_of_view,
        laser=[(0.02, 0.0), (0.12, 0.0), (-0.08, 0.1)][rng.integers(3)],
        open_space=rng.choice([math.inf, 0, math.nan]),
        dropout=rng.choice([0, 0.03]),
        odometry_gain=rng.uniform(0.97, 1.03),
    )


def random_command(rng):
    speed = rng.choice([0, 0, 1, rng.random(), rng.random()])
    turn = rng.choice([0, -1, 1, rng.uniform(-1, 1), rng.uniform(-0.3, 0.3)])
    return float(speed * TOP_SPEED), float(turn * TOP_TURN_RATE)


def test_random_commands_never_touch_anything():
    """After each stop the driver starts again at once, even while the robot is still braking."""
    touched, gaps, starts, metres = [], [], 0, 0.0
    for number in range(DRIVES):
        rng = np.random.default_rng(number)
        drive = Drive(furnished_room(rng), random_hardware(number, rng), rng)
        drive.gate.start(drive.now)
        drive.gate.propose(rng.uniform(0.15, TOP_SPEED), 0.0)
        drive.run(rng.uniform(0.5, 2))
        while drive.now < 4.5:
            has_started = not drive.gate.start(drive.now)
            drive.gate.propose(*random_command(rng))
            for _ in range(rng.integers(5, 100)):
                drive.tick()
                if drive.gate.stopped_by:
                    break
            starts += has_started
        drive.gate.propose(0.0, 0.0)
        drive.come_to_rest()
        gaps.append(drive.least_gap)
        metres += drive.metres
        touched += [number] * drive.touched
    print(f"{DRIVES} drives, {metres:.0f} m, {starts} starts; least gap {min(gaps):.3f} m")
    assert touched == []
    assert metres > 0.3 * DRIVES
    assert np.median(gaps) < 0.2


def drive_straight(scene, hardware, speed, seconds, seed=0, **settings):
    drive = Drive(scene, hardware, np.random.default_rng(seed), **settings)
    assert drive.gate.start(drive.now) == []
    drive.gate.propose(speed, 0.0)
    while drive.now < seconds and not drive.gate.stopped_by:
        drive.tick()
    drive.gate.propose(0.0, 0.0)
    drive.come_to_rest()
    return drive


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("speed", [0.32, 0.4])
def test_a_fast_robot_with_weak_brakes_and_a_long_delay_stops_just_short_of_a_wall(speed, rate):
    for seed in range(20 if rate == 10 else 3):
        scene = scene_of(room(-1, 1.5 + seed / 100, -1, 1))
        drive = drive_straight(scene, Hardware(rate=rate), speed, 10, seed)
        assert not drive.touched
        assert 0.02 < drive.gap < 0.25


@pytest.mark.parametrize("rate", RATES)
def test_every_robot_gets_near_a_wall_and_along_a_corridor(rate):
    for corner in CORNERS:
        hardware = Hardware(*corner, rate=rate, open_space=0)
        at_wall = drive_straight(scene_of(room(-1, 1, -1, 1)), hardware, 0.16, 10)
        assert 0 < at_wall.gap < 0.25
        along = drive_straight(scene_of(room(-1, 20, -0.5, 0.5)), hardware, TOP_SPEED, 9)
        assert (along.gate.stopped_by, along.pose.x > 3) == (None, True)


@pytest.mark.parametrize("rate", RATES)
def test_the_tail_does_not_swing_into_a_leg_that_has_left_the_view(rate):
    scene = scene_of(room(-2, 4, -2, 2), [(0.6, 0.29, 0.015)])
    drive = drive_straight(scene, Hardware(rate=rate), 0.16, 4.3)
    assert 0.63 < drive.pose.x < 0.8
    drive.run(10)
    drive.gate.propose(0.0, -0.5)
    drive.run(4)
    assert not drive.touched
    assert "seen earlier" in drive.gate.stopped_by.cause


def test_37_beams_are_too_sparse_for_a_leg_of_16_mm():
    scene = scene_of(room(-1, 4, -2, 2), [(1.5, 0.05, 0.008)])
    drive = Drive(scene, Hardware(beams=37), np.random.default_rng(0))
    (refusal,) = drive.gate.start(drive.now)
    assert "sparse" in refusal.cause
    assert "0.077 m" in refusal.cause
    assert "blind" not in refusal.cause


@pytest.mark.parametrize(("beams", "thickness"), [(37, 0.077), (181, 0.016), (361, 0.008)])
def test_a_laser_stops_for_the_thinnest_leg_that_it_is_said_to_see(beams, thickness):
    for seed, aside in enumerate(np.linspace(-0.2, 0.2, 40)):
        scene = scene_of(room(-1, 4, -2, 2), [(1.5, aside, thickness / 2)])
        hardware = Hardware(beams=beams)
        drive = drive_straight(scene, hardware, TOP_SPEED, 6, seed, thinnest_obstacle=thickness)
        assert (drive.touched, drive.gate.stopped_by.is_collision) == (False, True)


def open_ground(rng):
    cylinders = rng.uniform((-1, -2, 0.05), (4, 2, 0.3), (14, 3))
    return scene_of(legs=[row for row in cylinders if math.hypot(*row[:2]) - row[2] > 0.6])


def test_training_stops_no_later_than_the_gate_with_a_10_hz_laser():
    task = TaskConfig(robot="pioneer3dx", actions=6)
    commands, stops, too_late = [ROBOT.velocity(*powers) for powers in task.actions], 0, []
    for number in range(max(DRIVES // 10, 96)):
        rng = np.random.default_rng(number)
        hardware = Hardware(*CORNERS[number % len(CORNERS)], stamps_start=rng.random() < 0.5)
        scene = open_ground(rng) if rng.random() < 0.7 else furnished_room(rng)
        drive = Drive(scene, hardware, rng, open_ground=True)
        physics = build_physics(task, round(0.5 / TICK))
        robot = build_robot_state(task, physics)._replace(scene=drive.scene)
        drive.gate.start(drive.now)
        for tick in range(600):
            if tick % 25 == 0:
                drive.gate.propose(*(command := commands[rng.integers(6)]))
            if gate_would_stop(physics, robot, drive.pose, command):
                stops += 1
                break
            apply_command(physics, robot, command)
            drive.tick()
            if drive.gate.stopped_by:
                too_late.append((number, drive.gate.stopped_by.cause))
                break
    assert too_late == []
    assert stops > 60
