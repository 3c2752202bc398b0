import sys
from pathlib import Path

from setuptools import find_packages, setup

NAME = "oa_rl"

# colcon runs on the system's Python, but the programs need the one that has torch and the rest.
if (python := Path(__file__).resolve().parents[2] / ".venv/bin/python").exists():
    sys.executable = str(python)

setup(
    name=NAME,
    version="0.4.0",
    packages=find_packages(),
    package_data={NAME: ["py.typed"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/launch", [str(path) for path in Path("launch").glob("*.launch.py")]),
    ],
    entry_points={"console_scripts": ["oa-rl = oa_rl.cli:main"]},
)
