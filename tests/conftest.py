import importlib.util
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from oa_rl_core import compile_cache
from oa_rl_core.config.run import load_config
from oa_rl_core.errors import InputError
from oa_rl_gazebo.bindings import find_gazebo

# No test may reach a robot, or anything else beyond this machine.
os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST", GZ_IP="127.0.0.1")
# Test processes run side by side, so each keeps to one core.
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ.update(LP_NUM_THREADS="0", OMP_NUM_THREADS="1")
for variable in (
    "ROS_STATIC_PEERS",
    "ROS_DISCOVERY_SERVER",
    "GZ_RELAY",
    "DISPLAY",
    "WAYLAND_DISPLAY",
):
    os.environ.pop(variable, None)

# Which test compiles first is chance, so none may find that announcement in its output.
compile_cache.announce_compiling()
compile_cache.on_first_miss.clear()

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def has_gazebo():
    try:
        return bool(find_gazebo())
    except InputError:
        return False


def has_messages():
    definitions = Path(__file__).parent.glob("messages/*/*/*")
    packages = {path.parts[-3] for path in definitions if path.suffix in (".msg", ".action")}
    return all(importlib.util.find_spec(package) for package in packages)


NEEDS = {
    "ros": (importlib.util.find_spec("rclpy"), "rclpy: source ROS 2, or run `make test` on x86-64"),
    "gazebo": (has_gazebo(), "Gazebo: put micromamba, mamba or conda on the PATH and `make test`"),
    "launch": (
        importlib.util.find_spec("launch_ros") and shutil.which("ros2"),
        "launch_ros and the ros2 command: source an installed ROS 2",
    ),
    "colcon": (importlib.util.find_spec("colcon_ros"), "colcon: run `make test`"),
    "browser": (
        shutil.which("chromium") and shutil.which("chromedriver"),
        "chromium and chromedriver on the PATH: `apt-get install chromium chromium-driver`",
    ),
    "messages": (
        has_messages(),
        "the packages of tests/messages: install g++ and Python's headers, and `make test`",
    ),
}


def pytest_addoption(parser):
    parser.addoption("--require", action="append", default=[], choices=NEEDS, help="do not skip")


def pytest_runtest_setup(item):
    for marker, (is_present, advice) in NEEDS.items():
        if item.get_closest_marker(marker) and not is_present:
            required = marker in item.config.getoption("--require", [])
            (pytest.fail if required else pytest.skip)(f"needs {advice}")


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    from browser_support import chromium

    with chromium(tmp_path_factory.mktemp("profile")) as opened:
        yield opened


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A finished run with the defaults' 6 actions and pt_pr, which also holds its source."""
    from support import train

    return train(load_config(actions=6, transfer="pt_pr"), tmp_path_factory.mktemp("run"))
