from setuptools import find_packages, setup

NAME = "oa_rl_core"

setup(
    name=NAME,
    version="0.4.0",
    packages=find_packages(),
    package_data={
        NAME: [
            "py.typed",
            "data/*/*.yaml",
            "data/policies/*",
            "data/rviz/*",
            "reports/scripts/*.js",
            "reports/templates/*",
            "studies/published/*",
        ]
    },
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
    ],
)
