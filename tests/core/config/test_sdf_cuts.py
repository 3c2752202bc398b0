"""SDF buildings and meshes, cut to the heights that a robot occupies."""

import math

import collada
import numpy as np
import pytest
import shapely
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from sdf_text import POST, block, link, mesh, model, pose, write
from support import CASES, footprint

from oa_rl_core.config.run import load_config
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.config.world_files.loading import load_world
from oa_rl_core.config.world_files.sdf import geometry, meshes, obstacles
from oa_rl_core.errors import InputError

LASER = 0.3  # The default robot's. With its camera it is 0.55 m high.


def robot(height=0.237, laser=LASER, camera=0.5):
    values = TaskConfig().robot.model_dump() | {"height": height}
    values["laser"]["height"], values["camera"]["height"] = laser, camera
    return values


def covered(world, above=0.0):
    return shapely.union_all([footprint(o) for o in world.obstacles if o.height > above])


def assert_same(area, expected, tolerance=0.003):
    assert expected.buffer(tolerance).covers(area)
    assert area.buffer(tolerance).covers(expected)


def cuboid(low, high):
    return trimesh.creation.box(bounds=[low, high])


def mesh_world(folder, *bodies, suffix="stl"):
    trimesh.util.concatenate(bodies).export(folder / f"shape.{suffix}")
    return write(folder, model(link(mesh(f"shape.{suffix}"))))


def write_dae(file, body, up_axis="Z_UP"):
    """In centimetres, moved 1 m along x by its node, and with a material that is missing."""
    document = collada.Collada()
    document.assetInfo.unitname, document.assetInfo.unitmeter = "cm", 0.01
    document.assetInfo.upaxis = up_axis
    source = collada.source.FloatSource("v", 100 * np.ravel(body.vertices), ("X", "Y", "Z"))
    shape, inputs = (
        collada.geometry.Geometry(document, "g", "g", [source]),
        collada.source.InputList(),
    )
    inputs.addInput(0, "VERTEX", "#v")
    shape.primitives.append(shape.createTriangleSet(np.ravel(body.faces), inputs, "paint"))
    paint = collada.material.Material("lost", "lost", collada.material.Effect("e", [], "phong"))
    child = collada.scene.GeometryNode(shape, [collada.scene.MaterialNode("paint", paint, [])])
    node = collada.scene.Node("crate", [child], [collada.scene.TranslateTransform(100, 0, 0)])
    document.scene = collada.scene.Scene("s", [node])
    document.geometries.append(shape)
    document.scenes.append(document.scene)
    with file.open("wb") as stream:
        document.write(stream)


def test_a_doorway_is_open_under_its_lintel_whatever_the_suffix():
    walls = load_world(CASES / "door_lintel.world").obstacles
    assert len(walls) == 6
    assert walls == load_world(CASES / "stage.model").obstacles


def test_a_wall_on_its_sill_is_solid_to_its_top():
    world = load_world(CASES / "window_sill.world")
    assert covered(world, above=2).covers(shapely.LineString([(0.1, 0), (7.9, 0)]))
    assert world.cut is None


@pytest.mark.parametrize("as_mesh", [False, True])
@pytest.mark.parametrize(
    ("bottom", "top", "heights", "is_hit", "is_seen"),
    [
        (0.7, 0.75, {}, False, False),
        (0.7, 0.75, {"height": 1}, True, False),
        (0.4, 0.45, {}, True, False),  # The camera would hit it.
        (0.4, 0.45, {"camera": 0.2}, False, False),
        (0.28, 0.32, {}, True, True),  # The body would pass, but not the laser on it.
        (0.1, 0.2, {}, True, False),
        (0.1, 0.2, {"laser": 0.15}, True, True),
        (0, 0.01, {}, False, False),  # A rug.
        (0, 0.05, {}, True, False),
    ],
)
def test_a_board_is_hit_and_seen_by_its_heights(
    tmp_path, as_mesh, bottom, top, heights, is_hit, is_seen
):
    if as_mesh:
        file = mesh_world(
            tmp_path, cuboid((0, 0, 0), (0.1, 0.1, 1)), cuboid((0, 0, bottom), (2, 1, top))
        )
    else:
        file = write(
            tmp_path, block(0.05, 0.05, (0.1, 0.1), 0, 1), block(1, 0.5, (2, 1), bottom, top)
        )
    task = TaskConfig.parse({"world": file, "robot": robot(**heights)})
    leg, board = shapely.box(0, 0, 0.1, 0.1), shapely.box(0, 0, 2, 1)
    assert_same(covered(task.world), board if is_hit else leg)
    assert_same(covered(task.world, task.robot.laser.height), board if is_seen else leg)


def test_a_stored_world_is_refused_for_a_robot_that_would_cut_it_otherwise(tmp_path):
    config = load_config(world=CASES / "door_lintel.world")
    (stored := tmp_path / "config.yaml").write_text(config.to_yaml())
    assert load_config(stored) == config
    assert load_config(stored, robot=robot(height=1.9)).world == config.world
    with pytest.raises(InputError, match=r"world: door_lintel was cut .* give that file again"):
        load_config(stored, robot=robot(height=2.1))
    inline = {"sdf": CASES / "door_lintel.world"}
    assert len(load_config(stored, robot=robot(height=2.1), world=inline).world.obstacles) == 7
    assert "cut" not in TaskConfig().world.model_dump()


HEIGHTS = st.integers(1, 12).map(lambda tenths: tenths / 10)


@settings(max_examples=30)
@given(
    HEIGHTS, st.booleans(), st.lists(st.tuples(HEIGHTS, HEIGHTS, HEIGHTS), min_size=2, max_size=2)
)
def test_a_robot_that_a_cut_admits_hits_and_sees_what_it_would_in_its_own(
    tmp_path_factory, bottom, as_mesh, heights
):
    folder = tmp_path_factory.mktemp("cut")
    cuboid((0, 0, bottom), (2, 1, bottom + 0.2)).export(folder / "a.stl")
    board = model(link(mesh("a.stl"))) if as_mesh else block(1, 0.5, (2, 1), bottom, bottom + 0.2)
    file = write(
        folder, board, model(pose(0, 0, 2, 0, 0, 0), link(POST)), block(9, 0, (1, 1), 0, 2)
    )
    first, second = (TaskConfig.parse({"world": file, "robot": robot(*h)}) for h in heights)
    if first.world.cut.fits(laser := second.robot.laser.height, second.robot.top):
        for above in (0, laser):
            assert_same(covered(first.world, above), covered(second.world, above))


@pytest.mark.parametrize("as_mesh", [False, True])
def test_the_robot_drives_on_a_slab_under_the_building(tmp_path, as_mesh):
    if as_mesh:
        file = mesh_world(
            tmp_path, cuboid((0, 0, 0), (8, 6, 0.2)), cuboid((1, 1, 0.2), (2, 2, 1.2))
        )
    else:
        file = write(tmp_path, block(4, 3, (8, 6), 0, 0.2), block(1.5, 1.5, (1, 1), 0.2, 1.2))
    (crate,) = load_world(file).obstacles
    assert_same(footprint(crate), shapely.box(1, 1, 2, 2))
    assert crate.height == 1


def test_a_platform_in_a_hall_is_an_obstacle_and_another_storey_can_be_chosen(tmp_path):
    file = write(tmp_path, block(0, 0, (4, 4), 0, 0.2), block(9, 0, (1, 20), 0, 4))
    assert [box.height for box in load_world(file).obstacles] == [0.2, 4]
    upstairs = TaskConfig.parse({"world": {"sdf": file, "floor_height": 2.5}})
    assert [box.height for box in upstairs.world.obstacles] == [1.5]


@pytest.mark.parametrize("suffix", ["stl", "obj"])
def test_a_hollow_mesh_is_free_inside_however_many_corners_it_has(tmp_path, suffix):
    wall = trimesh.creation.annulus(r_min=9, r_max=9.2, height=4, sections=500)
    roof, crate = cuboid((-10, -10, 2), (10, 10, 2.2)), cuboid((0, 0, 0), (1, 1, 0.4))
    world = load_world(mesh_world(tmp_path, wall, roof, crate, suffix=suffix))
    ring = shapely.Point(0, 0).buffer(9.2, 200) - shapely.Point(0, 0).buffer(9, 200)
    assert_same(covered(world), ring | shapely.box(0, 0, 1, 1))
    assert {shape.height for shape in world.obstacles} == {0.4, 2}


@pytest.mark.parametrize("kind", ["without a roof", "facing inward"])
def test_a_room_of_bare_surfaces_has_thin_walls(tmp_path, kind):
    room = cuboid((0, 0, 0), (8, 6, 2))
    if kind == "facing inward":
        room.invert()
    else:
        room.update_faces(room.face_normals[:, 2] == 0)
    walls = shapely.box(0, 0, 8, 6).boundary
    assert_same(covered(load_world(mesh_world(tmp_path, room)), LASER), walls, 0.01)


def test_bodies_that_overlap_are_solid_where_they_do(tmp_path):
    file = mesh_world(tmp_path, cuboid((0, 0, 0), (2, 2, 1)), cuboid((1, 1, 0), (3, 3, 1)))
    assert_same(covered(load_world(file)), shapely.box(0, 0, 2, 2) | shapely.box(1, 1, 3, 3))


@pytest.mark.parametrize("up_axis", ["Z_UP", "Y_UP"])
def test_a_dae_has_its_unit_nodes_and_scale_but_as_in_gazebo_no_up_axis(tmp_path, up_axis):
    write_dae(tmp_path / "a é.DAE", cuboid((0, 0, 0), (1, 2, 3)), up_axis)
    shape = mesh("model://renamed/a%20é.DAE", "<scale>-2 1 0.5</scale>")
    (crate,) = load_world(write(tmp_path, model(link(shape)))).obstacles
    assert_same(footprint(crate), shapely.box(-4, 0, -2, 2))
    assert crate.height == 1.5


def test_a_submesh_is_chosen_by_name_and_may_be_centred(tmp_path):
    parts = {"left": cuboid((0, 0, 0), (1, 1, 1)), "right": cuboid((4, 0, 0), (6, 2, 2))}
    text = trimesh.Scene(parts).export(file_type="obj").replace("o right", "g right\nusemtl a")
    (tmp_path / "a.obj").write_text(text)
    shape = mesh("a.obj", "<submesh><name>right</name><center>true</center></submesh>")
    assert_same(covered(load_world(write(tmp_path, model(link(shape))))), shapely.box(-1, -1, 1, 1))
    with pytest.raises(InputError, match="no submesh 'rigth'; did you mean 'right'"):
        load_world(write(tmp_path, model(link(shape.replace("right", "rigth")))))


def disc(radius):
    return shapely.Point(0, 0).buffer(radius, 64)


def polyline(half):
    corners = shapely.box(-half, -half, half, half).exterior.coords
    points = "".join(f"<point>{x} {y}</point>" for x, y in corners)
    return f"<polyline><height>1</height>{points}</polyline>"


RADIUS_AND_LENGTH = "<radius>0.5</radius><length>1</length>"
FRAME = shapely.box(-2, -2, 2, 2) - shapely.box(-1, -1, 1, 1)
SHAPES = {  # Its height and pitch; what the laser sees of it; and what the robot hits.
    "<sphere><radius>1</radius></sphere>": (1, 0, disc(0.714), disc(0.893)),
    "<ellipsoid><radii>2 2 1</radii></ellipsoid>": (0, 0, disc(1.908), disc(2)),
    f"<cone>{RADIUS_AND_LENGTH}</cone>": (0.5, 0, disc(0.35), disc(0.49)),
    f"<capsule>{RADIUS_AND_LENGTH}</capsule>": (1, 0, disc(0.458), disc(0.5)),
    f"<cylinder>{RADIUS_AND_LENGTH}</cylinder>": (
        0.5,
        math.pi / 2,
        shapely.box(-0.5, -0.458, 0.5, 0.458),
        shapely.box(-0.5, -0.5, 0.5, 0.5),
    ),
    "<box><size>2 2 2</size></box>": (
        math.sqrt(2),
        math.pi / 4,
        shapely.box(-0.3, -1, 0.3, 1),
        shapely.box(-0.55, -1, 0.55, 1),
    ),
    polyline(2) + polyline(1): (0, 0, FRAME, FRAME),
}


@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: shape[1:].partition(">")[0])
def test_round_and_tilted_shapes_are_cut_too(tmp_path, shape):
    z, pitch, seen, hit = SHAPES[shape]
    world = load_world(write(tmp_path, model(pose(0, 0, z, 0, pitch, 0), link(shape))))
    assert_same(covered(world, LASER), seen, 0.015)
    assert_same(covered(world), hit, 0.015)


@pytest.mark.parametrize("seed", range(20))
def test_a_tumbled_solid_covers_the_hull_of_its_part_within_the_robot_s_heights(tmp_path, seed):
    body = trimesh.creation.capsule(1, 0.5, count=[16, 16])
    turn = trimesh.transformations.random_rotation_matrix(np.random.default_rng(seed).random(3))
    body.apply_transform(turn).apply_translation((0, 0, 0.6))
    points = [trimesh.intersections.mesh_plane(body, (0, 0, 1), (0, 0, z)) for z in (0.02, 0.55)]
    points.append(body.vertices[(body.vertices[:, 2] > 0.02) & (body.vertices[:, 2] < 0.55)])
    hull = shapely.MultiPoint(np.vstack([part.reshape(-1, 3) for part in points])).convex_hull
    assert_same(covered(load_world(mesh_world(tmp_path, body))), hull, 0.008)


@pytest.mark.parametrize("suffix", ["stl", "obj", "dae"])
def test_a_damaged_mesh_is_named(tmp_path, suffix):
    (tmp_path / f"a.{suffix}").write_bytes(b"\xff\x00 not a mesh")
    with pytest.raises(InputError, match=f"mesh 'a.{suffix}': it is damaged"):
        load_world(write(tmp_path, model(link(mesh(f"a.{suffix}")))))


@pytest.mark.parametrize(
    ("module", "limit"),
    [
        (meshes, "MAX_MESH_BYTES"),
        (geometry, "MAX_TRIANGLES"),
        (obstacles, "MAX_SOLIDS"),
        (obstacles, "MAX_CORNERS"),
    ],
)
def test_a_world_past_a_limit_is_refused(tmp_path, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 0)
    with pytest.raises(InputError, match=r"the limit of (.* )?0 "):
        load_world(mesh_world(tmp_path, cuboid((0, 0, 0), (1, 1, 1))))


def test_a_mesh_in_millimetres_is_refused(tmp_path):
    with pytest.raises(InputError, match="check its unit and scale"):
        load_world(mesh_world(tmp_path, cuboid((0, 0, 0), (8000, 150, 2500))))
