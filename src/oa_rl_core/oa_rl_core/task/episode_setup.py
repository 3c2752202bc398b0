"""What both simulators do between episodes."""

from oa_rl_core.config.task import TaskConfig
from oa_rl_core.simulation.drivetrain import reset_drivetrain
from oa_rl_core.simulation.interface import Episode
from oa_rl_core.streams import seed_streams
from oa_rl_core.task.physics import build_physics
from oa_rl_core.worlds.sampler import UNTIL_IT_FITS, build_sampler, place_obstacles, sample_episode


class EpisodeSetup:
    """A plant, with the world and the robot that an episode draws. It begins as the first's."""

    def __init__(self, task: TaskConfig, seed: int, ticks: int | None = None) -> None:
        self.physics = build_physics(task, ticks)
        self.sampler = build_sampler(task, seed)
        self._next = Episode(seed, 0)
        self.first_start = sample_episode(self.sampler, 0, UNTIL_IT_FITS)
        place_obstacles(self.physics.scene, self.sampler)

    def begin_episode(self, episode: Episode | None) -> None:
        seed, number = episode or self._next
        if seed != self._next.seed:
            self.sampler.origins[:] = seed_streams(seed)
        self._next = Episode(seed, number + 1)
        sample_episode(self.sampler, number, UNTIL_IT_FITS)
        place_obstacles(self.physics.scene, self.sampler)
        reset_drivetrain(self.physics.drivetrain, self.sampler.streams)
