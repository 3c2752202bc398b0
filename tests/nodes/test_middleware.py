"""Fast DDS's settings, which keep other nodes' coming and going from stalling ours."""

import os
import sys
from pathlib import Path

import pytest
from support import run

from oa_rl_nodes.middleware import configure_middleware

VARIABLES = "FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE"
LIST_SHARED_PORTS = """
import pathlib, sys, rclpy
from oa_rl_nodes.middleware import configure_middleware
configure_middleware(carries_images=sys.argv[1] == "True")
rclpy.init()
node = rclpy.create_node("lone")
print(pathlib.Path("/proc/self/maps").read_text().count("_port"))
"""


@pytest.fixture(autouse=True)
def own_environment(monkeypatch):
    kept = {name: value for name, value in os.environ.items() if not name.startswith("FAST")}
    monkeypatch.setattr(os, "environ", kept)


@pytest.mark.parametrize("variable", VARIABLES)
def test_a_user_s_own_profile_is_left_alone(variable):
    os.environ[variable] = "lab.xml"
    configure_middleware()
    assert [name for name in os.environ if name.startswith("FAST")] == [variable]
    assert os.environ[variable] == "lab.xml"


def test_a_node_does_not_inherit_the_profile_of_the_one_that_started_it():
    configure_middleware()
    configure_middleware(carries_images=True)
    (file,) = {Path(os.environ[name]) for name in VARIABLES if name in os.environ}
    assert (file.name, file.is_file()) == ("fastdds_images.xml", True)


@pytest.mark.ros
@pytest.mark.parametrize("carries_images", [False, True])
def test_only_a_node_that_carries_images_listens_on_shared_memory(carries_images):
    done = run([sys.executable, "-c", LIST_SHARED_PORTS, carries_images])
    assert (int(done.stdout) > 0, done.stderr) == (carries_images, "")


@pytest.mark.ros
def test_a_user_s_own_transport_is_kept():
    os.environ["FASTDDS_BUILTIN_TRANSPORTS"] = "SHM"
    done = run([sys.executable, "-c", LIST_SHARED_PORTS, False], env=os.environ)
    assert (int(done.stdout) > 0, done.stderr) == (True, "")
