"""The embedded simulator against independent calculations, most of them Shapely's."""

import math
import time

import numpy as np
import pytest
import shapely
from scipy.integrate import solve_ivp
from shapely import affinity
from support import MIXED_WORLD, footprint, free_poses, mixed_task

from oa_rl_core.config.task import TaskConfig
from oa_rl_core.config.world import GOAL_RGB
from oa_rl_core.errors import InputError
from oa_rl_core.geometry import Pose, along_arc
from oa_rl_core.simulation.scene import build_scene
from oa_rl_core.streams import seed_streams
from oa_rl_core.task.compiled_step import build_simulation, sense
from oa_rl_core.task.embedded import EmbeddedSimulator
from oa_rl_core.task.environment import perceive


def outline_at(task, pose):
    turned = affinity.rotate(shapely.Polygon(task.robot.outline), pose.heading, (0, 0), True)
    return affinity.translate(turned, pose.x, pose.y)


def with_sensors(laser=None, camera=None):
    robot = TaskConfig().robot.model_dump()
    robot["laser"] |= laser or {}
    robot["camera"] |= camera or {}
    return mixed_task(robot=robot)


TASKS = {
    "thesis": TaskConfig(),
    "mixed": mixed_task(),
    "round laser": with_sensors({"field_of_view": 360, "beams": 500, "x": 0.1, "range_max": 4}),
    "wide camera": with_sensors({"field_of_view": 270}, {"field_of_view": 150, "x": -0.1}),
}


@pytest.mark.parametrize(
    ("speed", "turn_rate"), [(0.3, 0), (0.08, 0.5), (0, -2), (-1, 9), (1, 1e-12)]
)
def test_arcs_match_numerical_integration(speed, turn_rate):
    def velocity(_, pose):
        return speed * math.cos(pose[2]), speed * math.sin(pose[2]), turn_rate

    x, y, heading = solve_ivp(velocity, (0, 0.5), (1, 2, 3), rtol=1e-11, atol=1e-12).y[:, -1]
    expected = (x, y, math.remainder(heading, math.tau))
    assert along_arc(Pose(1.0, 2.0, 3.0), speed, turn_rate, 0.5) == pytest.approx(
        expected, abs=1e-9
    )


def test_the_robot_stops_at_its_first_contact_and_nowhere_else():
    task, rng = mixed_task(), np.random.default_rng(0)
    solids = shapely.union_all([footprint(shape) for shape in task.world.shapes])
    shapely.prepare(solids)
    simulator, bumps = EmbeddedSimulator(task), 0
    for start in free_poses(task, rng, 200, facing_goal=True):
        speed, turn_rate = rng.uniform(-1, 3), rng.uniform(-4, 4)
        simulator.reset(start)
        end = simulator.step(speed, turn_rate)
        path = [along_arc(start, speed, turn_rate, t) for t in np.linspace(0, 0.5, 100)]
        hits = [pose for pose in path if solids.intersects(outline_at(task, pose))]
        if end.bumped:
            assert 0 < solids.distance(outline_at(task, end.pose)) < 1.1e-4
        else:
            assert end.pose == path[-1]
        if hits:
            assert end.bumped
            assert math.dist(end.pose[:2], hits[0][:2]) < 0.02
            bumps += 1
    assert bumps > 15


@pytest.mark.parametrize(
    "obstacle",
    [{"shape": "box", "size": [0.001, 3]}, {"shape": "cylinder", "radius": 0.001}],
)
def test_a_fast_robot_does_not_tunnel(obstacle):
    world = MIXED_WORLD | {"obstacles": [{"at": [10, 10], **obstacle}]}
    simulator = EmbeddedSimulator(TaskConfig(world=world))
    simulator.reset(Pose(8, 10, 0))
    readings = simulator.step(50, 0)
    assert readings.bumped
    assert readings.pose.x == pytest.approx(9.8, abs=0.002)


def test_the_tail_swings_into_what_the_nose_clears():
    simulator = EmbeddedSimulator(TaskConfig())
    simulator.reset(Pose(0, 2.4, 0))
    assert not simulator.step(0, -1).bumped
    simulator.reset(Pose(0, 2.4, 0))
    assert simulator.step(0, 3).bumped


def test_a_velocity_that_is_not_finite_is_refused():
    with pytest.raises(InputError, match="finite"):
        EmbeddedSimulator(TaskConfig()).step(math.nan, 0)


def hits_along(origin, bearings, solid):
    """The near and far distances at which rays meet a solid; NaN where they miss."""
    ends = np.add(origin, 50 * np.column_stack([np.cos(bearings), np.sin(bearings)]))
    crossings = shapely.intersection([shapely.LineString([origin, end]) for end in ends], solid)
    far = 50 - shapely.distance(shapely.points(ends), crossings)
    return shapely.distance(shapely.Point(origin), crossings), far


def mounted_at(pose, x):
    return pose.x + x * math.cos(pose.heading), pose.y + x * math.sin(pose.heading)


@pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)
def test_the_laser_matches_ray_casting(task):
    laser, simulator = task.robot.laser, EmbeddedSimulator(task)
    seen = shapely.union_all([footprint(s) for s in task.world.shapes if s.height > laser.height])
    for pose in free_poses(task, np.random.default_rng(1), 8):
        bearings = pose.heading + laser.angle_min + laser.angle_increment * np.arange(laser.beams)
        near, _ = hits_along(mounted_at(pose, laser.x), bearings, seen)
        expected = np.where(near <= laser.range_max, near, np.inf)
        np.testing.assert_allclose(simulator.reset(pose).ranges, expected, atol=1e-3)


@pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)
def test_the_camera_matches_tracing_every_pixel(task):
    camera, simulator, occluded = task.robot.camera, EmbeddedSimulator(task), 0
    angles = np.arctan((camera.columns / 2 - 0.5 - np.arange(camera.columns)) / camera.focal_length)
    slopes = np.outer(camera.rows / 2 - 0.5 - np.arange(camera.rows), np.cos(angles))
    slopes /= camera.focal_length
    for pose in free_poses(task, np.random.default_rng(2), 12, facing_goal=True):
        pierced = []
        for shape in task.world.shapes:
            span = hits_along(mounted_at(pose, camera.x), pose.heading + angles, footprint(shape))
            entry, exit_ = (camera.height + slopes * distance for distance in span)
            is_hit = (entry >= 0) & (np.minimum(entry, exit_) <= shape.height)
            pierced.append(np.where(is_hit, span[0], np.inf))
        goal, others = pierced[0], np.min(pierced[1:], axis=0)
        occluded += (np.isfinite(goal) & (others < goal)).any()
        counts = (simulator.reset(pose).image == GOAL_RGB).all(axis=2).sum(axis=0)
        np.testing.assert_allclose(counts, (goal < others).sum(axis=0), atol=1)
    assert occluded


@pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)
def test_the_compiled_shortcut_equals_the_full_scan_and_image(task):
    simulation, simulator, streams = (
        build_simulation(task),
        EmbeddedSimulator(task),
        seed_streams(0),
    )
    state, rng = np.zeros(task.perception.state_size, np.float32), np.random.default_rng(3)
    for pose in [*free_poses(task, rng, 300), *free_poses(task, rng, 300, facing_goal=True)]:
        sense(simulation.sensors, build_scene(task.world), pose, (0.1, 0.2), streams, state)
        np.testing.assert_array_equal(state, perceive(task, simulator.reset(pose), (0.1, 0.2)))


def test_a_speed_holds_the_simulation_back():
    simulator, began = EmbeddedSimulator(TaskConfig(), speed=10), time.monotonic()
    for _ in range(6):
        simulator.step(0, 0)
    assert time.monotonic() - began >= 6 * 0.5 / 10
