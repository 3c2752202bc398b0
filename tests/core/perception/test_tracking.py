import numpy as np
import pytest
from navigation_support import TWO_ROOMS, WALLS, Robot, box

from oa_rl_core.config.navigation import LAYOUT, RISKS, TRIAL_HEADINGS
from oa_rl_core.navigation import Navigator
from oa_rl_core.perception import tracking
from oa_rl_core.task.navigate.pilot import observe

HALL = [box(0, 6, 12, 0.1), box(0, -6, 12, 0.1), box(6, 0, 0.1, 12)]


def robot_watching(moving, name="jackal", obstacles=HALL, pose=(0, 0, 0)):
    return Robot(Navigator(f"navigate-{name}"), obstacles, pose, moving)


def look_while(robot, steps, command):
    for _ in range(steps):
        robot.command()
        robot.readings = robot.simulator.step(*command)
    robot.command()
    tracker = robot.navigator.state.tracker
    return [t for t in tracker.tracks[: tracking.track_count(tracker)] if tracking.is_moving(t)]


@pytest.mark.parametrize("name", ["jackal", "pioneer3dx"])
@pytest.mark.parametrize("command", [(0, 0), (0.4, 0.4)])
@pytest.mark.parametrize(("radius", "speed"), [(0.25, 0.6), (0.5, 2.0)])
def test_a_track_has_the_true_place_and_velocity_whatever_the_robot_does(
    name, command, radius, speed
):
    group = {"kind": "blind", "waypoints": [[2.5, -1], [2.5, 5]], "radius": radius, "speed": speed}
    robot = robot_watching(group, name)
    (track,) = look_while(robot, 12, command)
    np.testing.assert_allclose(track[:3], robot.readings.moving[0], atol=0.06)
    np.testing.assert_allclose(track[[tracking.VX, tracking.VY]], (0, speed), atol=0.2)


def test_walls_and_posts_do_not_seem_to_move():
    posts = [{"shape": "cylinder", "at": [x, 1.2], "radius": 0.2} for x in (-2, -0.5, 1)]
    robot = robot_watching(
        (), obstacles=[*WALLS, *posts, box(2.5, -1, 0.6, 0.6)], pose=(-2.5, -1, 0)
    )
    assert not any(look_while(robot, 1, (1.0, 0.25)) for _ in range(35))


def test_the_risks_show_the_side_to_pass_on():
    group = {"kind": "blind", "waypoints": [[5, 0.6], [-5, 0.6]], "radius": 0.5, "speed": 1.5}
    robot, observation = robot_watching(group), np.zeros(LAYOUT.size, np.float32)
    look_while(robot, 8, (1.0, 0.0))
    navigator, true = robot.navigator, robot.readings
    observe(navigator.pilot, navigator.state, true.pose, true.velocity, robot.now, observation)
    risks = dict(zip(TRIAL_HEADINGS[1.0], observation[RISKS].tolist(), strict=False))
    assert risks[10] > risks[0] > risks[-20] > risks[-60]


@pytest.mark.parametrize("name", ["jackal", "pioneer3dx"])
def test_people_leave_no_lasting_walls_in_the_grid(name):
    robot = robot_watching({"count": 4, "area": [[-3, -2], [3, 2]]}, name, WALLS, (-2.8, -1, 0))
    robot.navigator.set_goal(2.8, 1)
    robot.drive(60)
    assert robot.navigator.has_arrived
    returns = robot.navigator.planner.grid.returns.reshape(-1, 2)
    inside = returns[(np.abs(returns) < (3.3, 1.8)).all(axis=1)]
    to_people = np.linalg.norm(inside[:, None] - robot.readings.moving[:, :2], axis=2).min(axis=1)
    assert (to_people > 0.4).sum() <= 3


def test_it_looks_again_at_a_door_that_was_barred_when_last_seen():
    robot = robot_watching(
        (), obstacles=[*TWO_ROOMS["obstacles"], box(0, 0.8, 0.3, 0.8)], pose=(-2, -1, 0)
    )
    robot.navigator.set_goal(2, -1)
    robot.drive(30, until=lambda: "no way" in robot.navigator.reason)
    robot.drive(2)
    robot.move_to(TWO_ROOMS["obstacles"], robot.readings.pose)
    robot.drive(40)
    assert robot.navigator.has_arrived
