"""Small worlds for the navigate task, and a robot that drives in one without a simulator class."""

import math

import numpy as np

from oa_rl_core.config.task import TaskConfig
from oa_rl_core.geometry import Pose
from oa_rl_core.perception import Scan
from oa_rl_core.task.embedded import EmbeddedSimulator

ROBOTS = ["jackal", "pioneer3dx", "turtlebot3_burger", "turtlebot4"]
EXACT = {"dropped_beams": 0, "position_error": 0, "heading_error": 0, "slowest_limit": 1}


def box(x, y, length, width):
    return {"shape": "box", "at": [x, y], "size": [length, width]}


WALLS = [box(0, 2, 7, 0.1), box(0, -2, 7, 0.1), box(3.5, 0, 0.1, 4), box(-3.5, 0, 0.1, 4)]
TWO_ROOMS = {
    "obstacles": [*WALLS, box(0, 1.6, 0.1, 0.8), box(0, -0.8, 0.1, 2.4)],  # The door is at y = 0.8.
    "starts": [[-2, -1]],
    "goal": {"at": [2, -1]},
}
OPEN_SCAN = Scan(np.full(360, np.inf), -math.pi, math.tau / 360, 0.1, 10.0)


class Robot:
    """Calls a navigator as a user's own program would."""

    def __init__(self, navigator, obstacles, pose, moving=()):
        self.navigator, self.now = navigator, 1000.0
        self.readings = None
        self.move_to(obstacles, pose, moving)

    def move_to(self, obstacles, pose, moving=()):
        world = {"obstacles": obstacles, "starts": [[50, 50]], "goal": {"at": [55, 50]}}
        world["moving"] = moving
        task = TaskConfig(task="navigate", robot=self.navigator.task.robot, world=world)
        self.simulator = EmbeddedSimulator(task)
        self.simulator.switch_off_gate_rule()
        self.readings = self.simulator.reset(Pose(*pose))

    @property
    def scan(self):
        laser = self.navigator.task.robot.laser
        limits = laser.range_min, laser.range_max
        return Scan(self.readings.ranges, laser.angle_min, laser.angle_increment, *limits)

    def command(self, scan=None, pose=None):
        self.now += self.navigator.period
        pose = pose or self.readings.pose
        return self.navigator.command(scan or self.scan, pose, self.readings.velocity, self.now)

    def drive(self, seconds, until=lambda: False):
        for _ in range(round(10 * seconds)):
            self.readings = self.simulator.step(*self.command())
            assert not self.readings.bumped
            if self.navigator.has_arrived or until():
                return


POST = """<model name="post{0}"><pose>{0} 7 0 0 0 0</pose><link name="link"><collision name="c">
<geometry><cylinder><radius>0.3</radius><length>1</length></cylinder></geometry>
</collision></link></model>"""


def write_barn_clone(tmp_path):
    """One world, in which two posts stand in the way."""
    (folder := tmp_path / "clone/jackal_helper/worlds/BARN/path_files").mkdir(parents=True)
    posts = "".join(POST.format(x) for x in (-2.3, -3.1))
    (folder.parent / "world_0.world").write_text(f"<sdf><world name='w'>{posts}</world></sdf>")
    np.save(folder / "path_0.npy", [[15.5, 0], [15.5, 29]])
    return tmp_path / "clone"


# In about half of the episodes a cylinder that fills the corridor sweeps it, and nothing escapes.
SWEPT_CORRIDOR = {
    "obstacles": [box(0, 0.7, 12, 0.1), box(0, -0.7, 12, 0.1)],
    "starts": [[-1.5, 0]],
    "goal": {"at": [1.5, 0], "within": 0.5},
    "moving": {
        "kind": "blind",
        "count": [0, 1],
        "radius": 0.6,
        "speed": 2.5,
        "waypoints": [[-4, 0], [4, 0]],
    },
}
