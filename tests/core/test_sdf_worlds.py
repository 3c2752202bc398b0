"""SDF worlds: their poses, includes and state, and what is refused."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oa_rl_core.config.task import TaskConfig
from oa_rl_core.config.world import Box, Cylinder
from oa_rl_core.errors import InputError
from oa_rl_core.worlds.loading import load_world

BOX = "<box><size>2 1 1</size></box>"
POST = "<cylinder><radius>0.2</radius><length>1</length></cylinder>"


def link(shape=BOX, pose="", part="collision"):
    return f'<link name="l">{pose}<{part} name="c"><geometry>{shape}</geometry></{part}></link>'


def model(*content, name="m"):
    return f'<model name="{name}">{"".join(content)}</model>'


def pose(*values, **attributes):
    listed = " ".join(f'{key}="{value}"' for key, value in attributes.items())
    return f"<pose {listed}>{' '.join(map(str, values))}</pose>"


def write(folder, *content, name="hall é.world"):
    (file := folder / name).parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f'<sdf version="1.9"><world name="w">{"".join(content)}</world></sdf>')
    return file


def write_model(folder, name, *content):
    (folder := folder / "models" / name).mkdir(parents=True)
    (folder / "model.config").write_text("<model><sdf>shape.sdf</sdf></model>")
    (folder / "shape.sdf").write_text(f"<sdf>{model(*content, name=name)}</sdf>")


def include(uri, *content):
    return f"<include><uri>{uri}</uri>{''.join(content)}</include>"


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
    "'m::l::c': a mesh cannot": model(link("<mesh><uri>a.dae</uri></mesh>")),
    "'m::l::c': a sphere cannot": model(link("<sphere/>", part="visual")),
    "'m::l::c': the box is tilted": model(pose(0, 0, 0, 0.3, 0, 0), link()),
    "the cylinder is tilted": model(pose(0, 0, 0, 0, QUARTER, 0), link(POST)),
    "floats 0.50 m": model(pose(0, 0, 1, 0, 0, 0), link()),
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
    assert task.world.changes
    assert (task.perception.goal_from, task.rules.max_steps) == ("camera", 100)
