"""What several test files use."""

import contextlib
import math
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
import shapely

from oa_rl_core.config.task import TaskConfig
from oa_rl_core.config.world import Cylinder
from oa_rl_core.geometry import Pose
from oa_rl_core.training.job import play
from oa_rl_core.training.recording import TrainingJob
from oa_rl_core.training.run import prepare_run

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests" / "data" / "cases"
OA_RL = [sys.executable, "-m", "oa_rl"]

# Every kind of shape, at heights below the laser, below the camera and above both.
MIXED_WORLD = {
    "goal": {"at": [0.2, -0.1], "radius": 0.25, "height": 0.7},
    "starts": [[3.5, 3.5], [-3.5, 0.0]],
    "obstacles": [
        {"shape": "cylinder", "at": [1.5, 0.3], "radius": 0.2, "height": 0.4},
        {"shape": "cylinder", "at": [-0.5, 2.0], "radius": 0.3, "height": 0.2},
        {"shape": "box", "at": [-1.8, -0.8], "size": [0.3, 1.2], "yaw": 25, "height": 1.0},
        {"shape": "box", "at": [1.6, 2.0], "size": [1.0, 0.02], "yaw": -40, "height": 0.42},
        {
            "shape": "polygon",
            "corners": [[0, -2], [0, -2.8], [1.4, -2.8], [1.4, -2.4], [0.4, -2.4], [0.4, -2]],
            "height": 0.6,
        },
    ],
}


def outside_file(name):
    """A public data set's file, which is not in the repository."""
    folder = os.environ.get("OA_RL_DATA")
    if not (folder and Path(folder, name).is_file()):
        pytest.skip(f"needs {name}: set OA_RL_DATA to its folder")
    return Path(folder, name)


def outside_world(name):
    """The Willow Garage map, or a BARN world with the challenge's start and goal."""
    if name == "willow":
        return outside_file("willow-2010-02-18-0.10.yaml")
    barn = {"sdf": outside_file(f"{name}.world"), "starts": [[-2.25, 3]]}
    return barn | {"name": name, "goal": {"at": [-2.25, 13]}}


def mixed_task(**settings):
    return TaskConfig.parse({"world": MIXED_WORLD, **settings})


def footprint(shape):
    if isinstance(shape, Cylinder):
        return shapely.Point(shape.at).buffer(shape.radius, quad_segs=256)
    return shapely.Polygon(shape.outline)


def free_poses(task, rng, count, facing_goal=False):
    """Poses in which the robot touches nothing, outside the goal region."""
    goal = task.world.goal.at
    solids = shapely.GeometryCollection(list(map(footprint, task.world.shapes)))
    while count:
        point = tuple(rng.uniform(-3.5, 3.5, 2).tolist())
        gap = solids.distance(shapely.Point(point))
        if gap > task.robot.reach + 0.01 and math.dist(point, goal) > task.rules.goal_distance:
            to_goal = math.atan2(goal[1] - point[1], goal[0] - point[0])
            spread = 0.6 if facing_goal else math.pi
            yield Pose(*point, to_goal + rng.uniform(-spread, spread))
            count -= 1


def train(config, out):
    folder = prepare_run(config, out, say=lambda line: None)
    play(TrainingJob(folder))
    return folder


def wait_until(condition, seconds=120, every=0.05):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(every)
    return value


def episodes_written(out):
    file = Path(out, "episodes.csv")
    return max(0, len(file.read_text().splitlines()) - 1) if file.exists() else 0


@contextlib.contextmanager
def running(command, stderr=subprocess.PIPE, **options):
    """A process whose descendants, if the test leaves any, are ended with it."""
    arguments = list(map(str, command))
    with psutil.Popen(arguments, stderr=stderr, text=True, **options) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(psutil.NoSuchProcess):
                for member in [*process.children(recursive=True), process]:
                    member.kill()


def run(command, seconds=240, **options):
    """Run to the end. Reading its output to the end also shows that no child outlived it."""
    with running(command, stdout=subprocess.PIPE, **options) as process:
        out, err = process.communicate(timeout=seconds)
        return subprocess.CompletedProcess(command, process.returncode, out, err)


def assert_same_files(ours, theirs):
    names = sorted(file.name for file in theirs.iterdir())
    assert sorted(file.name for file in ours.iterdir()) == names
    for name in names:
        assert (ours / name).read_bytes() == (theirs / name).read_bytes(), name


def with_joy_bumpers(folder):
    bumpers = "bumpers: [{topic: bumper_state, type: sensor_msgs/msg/Joy, fields: [buttons]}]"
    (folder / "lab.yaml").write_text(
        f"{{extends: pioneer_ros2, laser: {{open_ground: true}}, {bumpers}}}"
    )
    return folder / "lab.yaml"
