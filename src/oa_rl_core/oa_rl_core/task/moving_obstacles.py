"""One world's moving obstacles, as both simulators hold them."""

from oa_rl_core.arrays import Doubles, Singles
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.geometry import Pose, frame_at
from oa_rl_core.jit import uncompiled
from oa_rl_core.simulation.crowd import crowd_scene, empty_crowd, gap_to_crowd, place_crowd
from oa_rl_core.simulation.laser import Beams, scan
from oa_rl_core.simulation.walking import move_crowd
from oa_rl_core.task.physics import EpisodeSetup
from oa_rl_core.worlds.crowd_plans import plan_crowd


class MovingObstacles:
    """A world that has none compiles nothing here."""

    def __init__(self, task: TaskConfig, setup: EpisodeSetup) -> None:
        self._setup, self._plan = setup, plan_crowd(task.world)
        self._footprint, self._scene = setup.physics.footprint, setup.robot.scene
        self._crowd, self._count = empty_crowd(task.world.most_moving), 0

    @property
    def discs(self) -> Doubles:
        """Rows of x, y and radius."""
        return self._crowd.circles[: self._count, :3].copy()

    def place(self, robot: Pose) -> None:
        """As the episode that was last begun has them."""
        if len(self._crowd.circles):
            episode = self._setup.sampler.origins, self._setup.episode
            place_crowd(self._plan, self._scene, self._crowd, *episode, self._footprint, robot)
            self._count = int(self._crowd.members[0, 1])

    def move(self, robot: Pose) -> None:
        """By one period, from the start of which the robot has that pose."""
        if self._count:
            motion = self._setup.velocity[0], self._setup.physics.period
            move_crowd(self._plan, self._scene, self._crowd, self._footprint, robot, *motion)

    def touched(self, before: Pose, after: Pose) -> bool:
        """Whether any met the robot during the last move."""
        return bool(self._count) and not gap_to_crowd(
            self._crowd, self._footprint, before, after, 0.1
        )

    def add_to_scan(self, beams: Beams, robot: Pose, ranges: Singles) -> None:
        if self._count:
            scene = uncompiled(crowd_scene)(self._crowd, self._scene)
            scan(scene, beams, frame_at(robot), ranges)
