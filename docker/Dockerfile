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
# PyPI's torch brings gigabytes of CUDA libraries, so uv fetches the CPU build first.
RUN python3 -m venv --system-site-packages .venv \
    && .venv/bin/pip install --no-cache-dir --constraint constraints.txt uv \
    && .venv/bin/uv pip install --no-cache --python .venv --constraint constraints.txt \
        --torch-backend cpu torch \
    && .venv/bin/pip install --no-cache-dir --constraint constraints.txt --editable . \
    && source /opt/ros/jazzy/setup.bash \
    && colcon build --packages-skip oa_rl_gazebo

# Fast DDS's shared memory carries no data between different users, such as root here and a driver.
# With the default socket size, UDP loses most camera frames.
ENV FASTDDS_BUILTIN_TRANSPORTS=UDPv4?sockets_size=4MB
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
