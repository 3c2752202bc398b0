"""SDF worlds: their poses, includes and state, and what is refused."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sdf_text import BOX, POST, include, link, mesh, model, pose, write, write_model

from oa_rl_core.config.task import TaskConfig
from oa_rl_core.config.world import Box, Cylinder
from oa_rl_core.config.world_files.loading import load_world
from oa_rl_core.errors import InputError

EXPECTED = Box(at=(3, 4), size=(2, 1), yaw=90, height=1)
QUARTER, HALF_ROOT = math.pi / 2, math.sqrt(0.5)
THERE = pose(3, 4, 0.5, 0, 0, QUARTER)
SPELLINGS = {
    "model pose": model(THERE, link()),
    "link pose": model(link(pose=THERE)),
    "visual alone": model(THERE, link(part="visual")),
    "degrees": model(pose(3, 4, 0.5, 0, 0, 90, degrees="true"), link()),
    "quaternion": model(
        pose(3, 4, "5e-1", 0, 0, HALF_ROOT, HALF_ROOT, rotation_format="quat_xyzw"), link()
    ),
    "nested": model(pose(3, 1, 0, 0, 0, QUARTER), model(pose(3, 0, 0.5, 0, 0, 0), link())),
    "relative to a frame": f'<frame name="f">{THERE}</frame>'
    + model(pose(0, 0, 0, 0, 0, 0, relative_to="f"), link()),
    "relative to a nested frame": model(model(THERE, name="b"), name="a")
    + '<frame name="f" attached_to="a::b"/>'
    + model(pose(relative_to="f"), link()),
    "state": model(pose(9, 9, 9, 1, 1, 1), link()) + f"<state>{model(THERE)}</state>",
    "link state": model(link())
    + f"<state>{model(pose(1, 1, 0, 0, 0, 0), link('', THERE))}</state>",
    "on its side": model(pose(3, 4, 0.5, QUARTER, 0, QUARTER), link()),
    "sunk": model(pose(3, 4, 0, 0, 0, QUARTER), link(BOX.replace("2 1 1", "2 1 2"))),
    "upper case": model(THERE, link()).upper(),
    "with scenery": include("model://sun")
    + include("https://fuel.example/models/Ground%20Plane")
    + model(link("<plane><normal>0 0 1</normal></plane>"), "<gz:note/>", name="ground")
    + model(pose(0, 0, -0.5, 0, 0, 0), link(), name="floor")
    + model(THERE, link()),
    "xacro that adds no shape": '<xacro:arg name="a"/><xacro:if value="1"><plugin/></xacro:if>'
    + model(THERE, link()),
    "a part removed": model(THERE, link())
    + include(
        "model://crate",
        '<experimental:params><collision element_id="l::c" action="remove"/></experimental:params>',
    ),
    "Fuel address": include("https://fuel.example/1.0/Owner/models/Crate", THERE),
    "include": include("model://crate", THERE),
    "include by path": include("models/crate/shape.sdf", THERE),
    "include in an include": include("model://stack", pose(3, 0, 0, 0, 0, QUARTER)),
}


@pytest.mark.parametrize("content", SPELLINGS.values(), ids=SPELLINGS)
def test_every_spelling_gives_the_same_box(tmp_path, content):
    write_model(tmp_path, "crate", pose(7, 7, 0.5, 0, 0, 1), link())
    write_model(tmp_path, "stack", include("model://crate", pose(4, 0, 0.5, 0, 0, 0)))
    assert load_world(write(tmp_path, content)).obstacles == (EXPECTED,)


@given(st.lists(st.tuples(*[st.floats(-9, 9)] * 3), min_size=1, max_size=6))
def test_nested_poses_compose(tmp_path_factory, poses):
    content, point = link(POST), 0j
    for x, y, yaw in poses:
        content = model(pose(x, y, 0, 0, 0, yaw), content)
        point = complex(x, y) + point * complex(math.cos(yaw), math.sin(yaw))
    (post,) = load_world(write(tmp_path_factory.getbasetemp(), content)).obstacles
    assert post.at == pytest.approx((point.real, point.imag), abs=1e-5)
    assert (post.radius, post.height) == (0.2, 0.5)


FAULTS = {
    "'m::l::c': mesh 'a.dae': not found": model(link(mesh("a.dae"))),
    "save the mesh as STL, OBJ or DAE": model(link(mesh("hall é.world"))),
    "'m::l::c': a heightmap cannot": model(link("<heightmap/>", part="visual")),
    "radius: expected a finite number": model(link("<sphere/>")),
    "polyline: give three points": model(link("<polyline><height>1</height></polyline>")),
    "give floor_height: -1 to drive on it": model(pose(0, 0, -1, 0, 0, 0), link("<plane/>")),
    "<xacro:if> may add shapes": f'<xacro:if value="1">{model(link())}</xacro:if>',
    "<xacro:crate> may add shapes": "<xacro:crate/>",
    "params can only remove": include(
        "model://many", '<experimental:params><link action="add"/></experimental:params>'
    ),
    "not level ground": model(link("<plane><normal>1 0 0</normal></plane>")),
    "pose: expected 6 finite numbers": model(pose("nan", 0, 0, 0, 0, 0), link()),
    "size: must be above 0": model(link(BOX.replace("2", "-2"))),
    "quaternion": model(pose(*[0] * 7, rotation_format="quat_xyzw"), link()),
    "no frame 'x'": model(pose(relative_to="x"), link()),
    "in a circle": model(pose(relative_to="m"), link()),
    "fuel.example/Table': not found": include("https://fuel.example/Table"),
    "includes itself": include("model://loop"),
    "limit of 10,000 includes": include("model://many") * 101,
    "actor 'man'": '<actor name="man"/>',
    "population 'cans'": '<population name="cans"/>',
    "state: model 'm': scale": model(link()) + f"<state>{model('<scale>2 1 1</scale>')}</state>",
    "nested deeper": "<model>" * 100,
    "not well-formed XML.*line 1": "<model>",
    "the world is empty": "",
}


@pytest.mark.parametrize(("message", "content"), FAULTS.items(), ids=FAULTS)
def test_what_cannot_be_represented_is_refused_by_name(tmp_path, message, content):
    write_model(tmp_path, "loop", include("model://loop"))
    write_model(tmp_path, "many", include("model://sun") * 100)
    with pytest.raises(InputError, match=f"hall é.world: .*{message}") as caught:
        load_world(write(tmp_path, content))
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(("version", "x"), [("", 10), ("/tip", 10), ("/2", 2)])
@pytest.mark.parametrize("folder", ["big crate", "big%20crate"])
def test_a_fuel_address_finds_the_cached_copy(tmp_path, monkeypatch, folder, version, x):
    monkeypatch.setenv("HOME", str(tmp_path))
    for number in (2, 10):
        (copy := tmp_path / f".gz/fuel/fuel.example/owner/models/{folder}/{number}").mkdir(
            parents=True
        )
        (copy / "model.sdf").write_text(f"<sdf>{model(pose(number, 0, 0, 0, 0, 0), link())}</sdf>")
    file = write(tmp_path, include(f"https://fuel.example/1.0/Owner/models/Big Crate{version}"))
    assert [box.at for box in load_world(file).obstacles] == [(x, 0)]


def test_an_entity_is_refused_before_it_is_expanded(tmp_path):
    (file := tmp_path / "bomb.sdf").write_text('<!DOCTYPE sdf [<!ENTITY a "aa">]><sdf>&a;</sdf>')
    with pytest.raises(InputError, match="entity 'a'"):
        load_world(file)


def test_a_short_yaml_adds_places_and_leaves_out_what_it_names(tmp_path):
    ball = model(link("<sphere/>"), name="Ball")
    write(tmp_path, model(link(POST)), ball, include("https://x.example/Man"), name="sub/a.SDF")
    text = "sdf: sub/a.SDF\nstarts: [[2, 0]]\ngoal: {at: [-2, 0]}\nignore: [Ball, Man]"
    (file := tmp_path / "task.yaml").write_text(text)
    task = TaskConfig(world=file)
    assert task.world.obstacles == (Cylinder(at=(0, 0), radius=0.2, height=0.5),)
    assert (task.world.starts, task.perception.goal_from) == (((2, 0),), "odometry")
    file.write_text(text.replace("Man", "Men"))
    with pytest.raises(InputError, match=r"task.yaml: .*x.example/Man"):
        TaskConfig.parse({"world": file})


def test_a_bare_file_draws_its_places_and_settings_override_its_defaults(tmp_path):
    file = write(tmp_path, model(link(POST)))
    task = TaskConfig(world=file, perception={"goal_from": "camera"}, rules={"max_steps": 100})
    assert task.world.is_sampled
    assert (task.perception.goal_from, task.rules.max_steps) == ("camera", 100)
