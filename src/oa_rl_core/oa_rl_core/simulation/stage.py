"""What both simulators do between episodes."""

from oa_rl_core.config.task import TaskConfig
from oa_rl_core.simulation.drivetrain import come_to_rest
from oa_rl_core.simulation.interface import Episode
from oa_rl_core.simulation.plant import build_plant
from oa_rl_core.streams import seed_streams
from oa_rl_core.worlds.dealer import UNTIL_IT_FITS, build_dealer, deal, furnish


class Stage:
    """A plant, with the world and the robot that an episode draws. It begins as the first's."""

    def __init__(self, task: TaskConfig, seed: int, ticks: int | None = None) -> None:
        self.plant = build_plant(task, ticks)
        self.dealer = build_dealer(task, seed)
        self._next = Episode(seed, 0)
        self.first_start = deal(self.dealer, 0, UNTIL_IT_FITS)
        furnish(self.plant.scene, self.dealer)

    def set_for(self, episode: Episode | None) -> None:
        seed, number = episode or self._next
        if seed != self._next.seed:
            self.dealer.origins[:] = seed_streams(seed)
        self._next = Episode(seed, number + 1)
        deal(self.dealer, number, UNTIL_IT_FITS)
        furnish(self.plant.scene, self.dealer)
        come_to_rest(self.plant.drivetrain, self.dealer.streams)
