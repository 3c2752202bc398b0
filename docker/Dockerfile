# Two images, built from the repository's root: `--target robot` and `--target simulation`.
FROM ros:jazzy-ros-base AS robot
SHELL ["/bin/bash", "-o", "pipefail", "-c"]

# Ubuntu and ROS keep only the newest build of a package, so a pinned one soon cannot be installed.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends python3-venv \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /opt/oa_rl
COPY . .
RUN python3 -m venv --system-site-packages .venv \
    && .venv/bin/pip install --no-cache-dir --constraint constraints.txt --editable . \
    && source /opt/ros/jazzy/setup.bash \
    && colcon build --packages-skip oa_rl_gazebo

# `ros2` runs on the system's Python, so it must be told where torch and the rest are.
ENV PYTHONPATH=/opt/oa_rl/.venv/lib/python3.12/site-packages
WORKDIR /data
ENTRYPOINT ["/opt/oa_rl/docker/entrypoint.sh"]
CMD ["oa-rl", "--help"]

FROM robot AS simulation
SHELL ["/bin/bash", "-o", "pipefail", "-c"]
WORKDIR /opt/oa_rl
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        libegl-mesa0 libgl1-mesa-dri ros-jazzy-gz-sim-vendor ros-jazzy-rviz2 \
    && rm -rf /var/lib/apt/lists/* \
    && source /opt/ros/jazzy/setup.bash \
    && colcon build
WORKDIR /data
CMD ["ros2", "launch", "oa_rl", "train.launch.py", "actions:=6", "transfer:=pt_pr"]
