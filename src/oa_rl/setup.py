from pathlib import Path

from setuptools import find_packages, setup

NAME = "oa_rl"

setup(
    name=NAME,
    version="0.2.0",
    packages=find_packages(),
    package_data={NAME: ["py.typed"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/launch", [str(path) for path in Path("launch").glob("*.launch.py")]),
    ],
    entry_points={"console_scripts": ["oa-rl = oa_rl.cli:main"]},
)
