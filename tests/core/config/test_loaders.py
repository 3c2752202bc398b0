"""Each kind of file that users write, saved in other ways and mistyped at random."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT

from oa_rl_core.config.driver import load_driver
from oa_rl_core.config.run import load_config
from oa_rl_core.config.study import load_study
from oa_rl_core.config.world_files.loading import load_world
from oa_rl_core.errors import InputError

MAP = "image: plan.pgm\nresolution: 0.1\norigin: [0.0, 0.0, 0.0]\nnegate: 0\nfree_thresh: 0.2\n"
SDF = """<sdf version="1.9">
<world name="hall"><model name="crate"><pose>1 2 0.5 0 0 0.3</pose>
<link name="body"><collision name="hull"><geometry><box><size>1 2 1</size></box></geometry>
</collision></link></model></world></sdf>
"""
KINDS = {
    "config.yaml": ("config/pioneer3dx.yaml", load_config),
    "study.yaml": ("config/studies/sweep_reuse.yaml", load_study),
    "driver.yaml": ("config/drivers/pioneer_ros2.yaml", load_driver),
    "robot.yaml": ("models/pioneer3dx.yaml", lambda file: load_config(robot=file)),
    "world.yaml": ("worlds/yard.yaml", load_world),
    "map.yaml": (MAP, load_world),
    "world.sdf": (SDF, load_world),
}
SLIPS = ["", " ", "\t", "\n", *":,[]{}-.#&*!|>'\"<0é", "nan", "1e99", "null", "!!int "]


@pytest.fixture(scope="module", params=KINDS)
def sample(request, tmp_path_factory):
    """A file's text without its comments, and a function that loads other bytes in its place."""
    folder, (text, loader) = tmp_path_factory.mktemp("mes données"), KINDS[request.param]
    (folder / "plan.pgm").write_bytes(b"P5 2 2 255 \xfe\xfe\xfe\x00")
    lines = (text if "\n" in text else (ROOT / text).read_text()).splitlines()

    def load(content):
        (folder / request.param).write_bytes(content)
        return loader(folder / request.param)

    return "".join(line.partition("#")[0] + "\n" for line in lines), load


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_windows_line_ends_and_a_byte_order_mark_change_nothing(sample, encoding):
    text, load = sample
    assert load(text.replace("\n", " \r\n").encode(encoding)) == load(text.encode())


@given(st.data())
def test_a_slip_of_the_hand_loads_or_gets_one_line(sample, data):
    text, load = sample
    at, lost = data.draw(st.integers(0, len(text))), data.draw(st.integers(0, 3))
    mistyped = text[:at] + data.draw(st.sampled_from(SLIPS)) + text[at + lost :]
    message = "mes données"
    try:
        load(mistyped.encode())
    except InputError as error:
        message = str(error)
    assert "mes données" in message
    assert "\n" not in message
