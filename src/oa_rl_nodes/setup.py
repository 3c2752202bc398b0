import sys
from pathlib import Path

from setuptools import find_packages, setup

NAME = "oa_rl_nodes"
NODES = (
    "control_agent",
    "episode_supervisor",
    "goal_detector",
    "laser_downsampler",
    "navigator_agent",
    "navigator_gate",
    "recorder",
    "robot_supervisor",
    "safety_gate",
    "tf_broadcaster",
    "visualiser",
    "watchdog",
)

# colcon runs on the system's Python, but the programs need the one that has torch and the rest.
if (python := Path(__file__).resolve().parents[2] / ".venv/bin/python").exists():
    sys.executable = str(python)

setup(
    name=NAME,
    version="0.4.0",
    packages=find_packages(),
    package_data={NAME: ["py.typed", "*.xml"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
    ],
    entry_points={"console_scripts": [f"{node} = {NAME}.{node}:main" for node in NODES]},
)
