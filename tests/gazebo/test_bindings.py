"""Gazebo's modules are found by name alone, so empty ones show which names are looked for."""

import sys

import pytest
from support import run

RELEASES = [
    "sim transport msgs math",
    "sim9 transport14 msgs11 math8",
    "sim8 transport13 msgs10 math7",
]
FIND = "from oa_rl_gazebo.bindings import find_gazebo; print(*find_gazebo())"


@pytest.mark.parametrize("modules", RELEASES, ids=["Jetty", "Ionic", "Harmonic"])
def test_each_release_is_found(modules, tmp_path):
    (tmp_path / "gz").mkdir()
    for name in ["__init__", *modules.split()]:
        (tmp_path / f"gz/{name}.py").touch()
    found = run([sys.executable, "-c", FIND], cwd=tmp_path).stdout
    assert found.split() == [f"gz.{name}" for name in modules.split()]
