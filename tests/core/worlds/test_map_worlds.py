"""ROS occupancy maps, and starts and goals that are drawn in them."""

import math

import numpy as np
import pytest
import shapely
import yaml
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image
from shapely import affinity
from support import CASES, footprint, outside_world

from oa_rl_core.config.grid import Grid, pack
from oa_rl_core.config.run import load_config
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.config.world import World
from oa_rl_core.config.world_files.loading import load_world
from oa_rl_core.errors import InputError
from oa_rl_core.learning.loops import CompiledLoop, PythonLoop
from oa_rl_core.learning.sarsa.agent import SarsaAgent
from oa_rl_core.task.embedded import EmbeddedSimulator
from oa_rl_core.worlds.checks import check_world
from oa_rl_core.worlds.clearance_grid import gap_at
from oa_rl_core.worlds.sampler import episode_world

SETTINGS = {"resolution": 0.1, "origin": [0, 0, 0], "negate": 0, "free_thresh": 0.196}


def two_rooms(door_cells=12):
    """12 by 6 m, with a wall at x = 6 and a door in it from y = 1 up."""
    pixels = np.full((60, 120), 254, np.uint8)
    pixels[:, 60] = 0
    pixels[50 - door_cells : 50, 60] = 254
    return pixels


def write_map(folder, pixels, image="plan é.pgm", **settings):
    Image.fromarray(pixels).save(folder / image)
    file = folder / "my map.yaml"
    file.write_text(yaml.safe_dump(SETTINGS | {"image": image} | settings))
    return file


def check_file(file):
    check_world(TaskConfig.parse({"world": file}), file)


@pytest.mark.parametrize(
    ("settings", "solid"),
    [
        ({}, [1, 1, 1, 0, 0]),
        ({"free_thresh": 0.25}, [1, 1, 1, 0, 0]),
        ({"free_thresh": 0.25, "mode": "scale"}, [1, 1, 0, 0, 0]),
        ({"map_type": "occupancy", "name": "hall"}, [1, 1, 1, 0, 0]),
        ({"negate": "true"}, [0, 1, 1, 1, 1]),
        ({"mode": "Scale"}, [1, 1, 1, 0, 0]),
        ({"mode": "raw", "negate": 1}, [0, 1, 1, 1, 1]),
    ],
)
@pytest.mark.parametrize("kind", ["grey", "colour", "16 bits"])
def test_a_cell_is_free_where_nav2_has_it_free_unless_it_is_unknown(
    tmp_path, settings, solid, kind
):
    grey = np.array([[0, 100, 205, 206, 255]], np.uint8)
    pixels = {"grey": grey, "colour": np.dstack([grey] * 3), "16 bits": grey * np.uint16(257)}[kind]
    world = load_world(write_map(tmp_path, pixels, "plan.png", **settings))
    assert world.map.solid().tolist() == [solid]


def test_unknown_grey_is_solid_in_a_negated_map_whether_inverted_or_not(tmp_path):
    pixels = np.array([[1, 50, 205, 255]], np.uint8)
    file = write_map(tmp_path, pixels, negate=1, free_thresh=0.9, occupied_thresh=0.95)
    assert load_world(file).map.solid().tolist() == [[0, 1, 1, 1]]


@pytest.mark.parametrize("name", ["saved.yaml", "extra_key.yaml"])
def test_the_office_has_the_same_walls_however_it_was_saved(name):
    maps = (load_world(CASES / file).map for file in (name, "office.yaml"))
    walls, expected = (grid.walls().reshape(-1, 2) for grid in maps)
    assert walls - walls.min(axis=0) == pytest.approx(expected - expected.min(axis=0))


def test_a_see_through_pixel_is_unknown(tmp_path):
    pixels = np.array([[[255, 255, 255, 255], [255, 255, 255, 0]]], np.uint8)
    assert load_world(write_map(tmp_path, pixels, "a.png")).map.solid().tolist() == [[0, 1]]


def test_the_origin_is_the_image_s_lower_left_corner_and_its_yaw_is_in_radians(tmp_path):
    pixels = np.array([[254, 0, 0], [0, 0, 0]], np.uint8)
    world = load_world(write_map(tmp_path, pixels, resolution=1, origin=[10, 20, math.pi / 2]))
    assert gap_at(world, 8.5, 20.5, 9.0) == pytest.approx(0.5)
    assert gap_at(world, 9.5, 20.5, 9.0) == gap_at(world, 0.0, 0.0, 9.0) == 0


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=9)), st.integers(0, 2**32))
def test_the_walls_bound_exactly_the_free_cells(solid, seed):
    solid[0, 0], rng = False, np.random.default_rng(seed)
    rows, columns = solid.shape
    yaw = rng.choice([0, rng.uniform(-180, 180)])
    grid = Grid(at=(1, 2), yaw=yaw, resolution=0.5, rows=rows, columns=columns, cells=pack(solid))
    free = shapely.union_all([shapely.box(x, y, x + 1, y + 1) for y, x in np.argwhere(~solid)])
    free = affinity.rotate(affinity.scale(free, 0.5, 0.5, origin=(0, 0)), yaw, (0, 0))
    free, world = affinity.translate(free, 1, 2), World(map=grid)
    for x, y in rng.uniform(free.bounds[:2], free.bounds[2:], (10, 2)).tolist():
        point = shapely.Point(x, y)
        expected = free.boundary.distance(point) * free.contains(point)
        assert gap_at(world, x, y, 9.0) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"resolution": "nan"}, "resolution: "),
        ({"origin": [0, 0]}, "origin"),
        ({"free_thresh": 0.9}, "must not exceed"),
        ({"negate": 1, "free_thresh": 0}, "no cell is free"),
        ({"occupied_threshold": 0.5}, "did you mean 'occupied_thresh'"),
        ({"mdoe": "raw"}, "did you mean 'mode'"),
        ({"starts": [[1, 1]]}, "starts: it belongs in a world's file"),
        ({"mode": "binary"}, "trinary"),
        ({"resolution": 10}, "limit of 1,000 m"),
        ({"resolution": 0.01}, "found no start"),
    ],
)
def test_a_faulty_map_is_one_line_with_its_file(tmp_path, settings, message):
    with pytest.raises(InputError, match=f"my map.yaml: .*{message}"):
        check_file(write_map(tmp_path, two_rooms(), **settings))


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"P5 90 90 255 abc", "cut short"), (b"P5 9000 9000 255 ", "limit"), (b"", "not a PGM")],
)
def test_a_faulty_image_is_refused(tmp_path, content, message):
    file = write_map(tmp_path, two_rooms())
    (tmp_path / "plan é.pgm").write_bytes(content)
    with pytest.raises(InputError, match=f"plan é.pgm: .*{message}"):
        load_world(file)


def test_a_chequerboard_has_too_many_corners(tmp_path):
    pixels = np.tile(np.array([[0, 254], [254, 0]], np.uint8), (400, 400))
    with pytest.raises(InputError, match="corners"):
        load_world(write_map(tmp_path, pixels))


@pytest.mark.parametrize(
    ("door", "places", "message"),
    [
        (3, "starts: [[2, 2]]\ngoal: {at: [9, 2]}", "goal.at: .* cannot be reached from the start"),
        (9, "starts: [[6.05, 4]]\ngoal: {at: [9, 2]}", "starts: .* 0.00 m from an obstacle"),
        (9, "starts: [[-5, 4]]", "starts: .* 0.00 m from an obstacle"),
        (9, "goal: {at: [6.05, 4]}", "goal.at: .* inside an obstacle"),
        (9, "starts: [[.nan, 4]]", "starts.0.0"),
        (0, "starts: [[3, 3]]\ndistance: [7, 9]", "starts: no place for a goal"),
    ],
)
def test_places_without_a_way_are_refused(tmp_path, door, places, message):
    write_map(tmp_path, two_rooms(door))
    (file := tmp_path / "room.yaml").write_text(f"map: my map.yaml\n{places}")
    with pytest.raises(InputError, match=f"room.yaml: {message}"):
        check_file(file)


def test_a_way_that_is_only_just_wide_enough_is_accepted(tmp_path):
    world = {"map": write_map(tmp_path, two_rooms(5)), "starts": [[2, 2]], "goal": {"at": [9, 2]}}
    check_world(task := TaskConfig(world=world))
    assert (task.perception.goal_from, task.rules.max_steps) == ("odometry", 280)


@pytest.mark.parametrize("given", [{}, {"starts": [[5, 3]]}, {"goal": {"at": [4.5, 3]}}])
@pytest.mark.parametrize("door", [5, 12])
def test_drawn_places_have_room_and_a_way_between_them(tmp_path, door, given):
    task, crossings = TaskConfig(world={"map": write_map(tmp_path, two_rooms(door))} | given), 0
    worlds = [episode_world(task, 0, episode) for episode in range(100)]
    assert len({(world.starts, world.goal) for world in worlds}) > 70
    for world in worlds:
        (start,), goal = world.starts, world.goal.at
        assert min(gap_at(task.world, *place, 1.0) for place in (start, goal)) > 0.55
        assert 1 < math.dist(start, goal) < 8.5
        crossings += (start[0] < 6) != (goal[0] < 6)
    assert (crossings > 0) == (door == 12)


def test_places_are_never_drawn_inside_a_large_box():
    hall = {"shape": "box", "at": [0, 0], "size": [9, 9], "yaw": 30}
    task = TaskConfig(world={"obstacles": [hall], "area": [[9, 9], [-9, -9]]})
    starts = shapely.MultiPoint([episode_world(task, 0, n).starts[0] for n in range(100)])
    assert starts.distance(footprint(task.world.obstacles[0])) > 0.55


@pytest.mark.parametrize("robot", ["thesis", "pioneer3dx"])
def test_a_config_needs_no_file_and_every_loop_plays_it_alike(tmp_path, robot):
    config = load_config(world=write_map(tmp_path, two_rooms()), robot=robot, seed=1)
    for file in tmp_path.iterdir():
        file.unlink()
    (tmp_path / "config.yaml").write_text(config.to_yaml())
    assert load_config(tmp_path / "config.yaml") == config
    expected = CompiledLoop(config, SarsaAgent(config)).play(4)
    for simulator in (None, EmbeddedSimulator(config)):
        played = PythonLoop(config, SarsaAgent(config), simulator).play(4)
        np.testing.assert_array_equal(played.poses, expected.poses)


@pytest.mark.parametrize("name", ["willow", "barn-0", "barn-150"])
def test_public_worlds_load_compactly_and_train(name):
    config = load_config(world=outside_world(name))
    assert len(config.to_yaml()) < 60_000
    assert CompiledLoop(config, SarsaAgent(config)).play(20).steps.sum() > 100
