import shutil
from xml.etree import ElementTree

import pytest
from support import ROOT, run

from oa_rl_core.config.task import TaskConfig
from oa_rl_core.description.urdf import robot_urdf
from oa_rl_gazebo.descriptions import generated_files
from oa_rl_gazebo.world_sdf import Timing, world_sdf


def test_the_shipped_sdf_and_urdf_are_what_their_yaml_generates():
    files = generated_files(ROOT)
    shipped = {*ROOT.glob("worlds/*.sdf"), *ROOT.glob("models/*/*")}
    assert shipped == set(files)
    for path, text in files.items():
        assert path.read_text() == text, "run `make descriptions`"


def test_a_name_stays_text():
    robot = TaskConfig().robot.with_changes(name='"/><link name="é')
    assert ElementTree.fromstring(robot_urdf(robot)).attrib == {"name": robot.name}
    task = TaskConfig(robot=robot, world=TaskConfig().world.with_changes(name=robot.name))
    documents = (
        world_sdf(t, Timing(10), real_time=False, for_gui=False) for t in (task, TaskConfig())
    )
    ours, plain = ([part.tag for part in ElementTree.fromstring(d).iter()] for d in documents)
    assert ours == plain


@pytest.mark.gazebo
@pytest.mark.parametrize("file", ["worlds/thesis.sdf", "models/thesis/model.sdf"])
def test_plain_gz_sim_opens_it(file, monkeypatch, tmp_path):
    monkeypatch.setenv("GZ_PARTITION", tmp_path.name)
    monkeypatch.delenv("_ROS_WHEELS_BOOTSTRAP_COMPLETE", raising=False)  # As in a user's shell.
    done = run(["gz", "sim", "-s", "-r", "--headless-rendering", "--iterations", 40, ROOT / file])
    assert done.returncode == 0
    assert "err" not in (done.stdout + done.stderr).lower()


@pytest.mark.gazebo
def test_the_urdf_parses():
    if not shutil.which("check_urdf"):
        pytest.skip("needs check_urdf, from urdfdom")
    assert "base_link has 4 child" in run(["check_urdf", ROOT / "models/thesis/model.urdf"]).stdout
