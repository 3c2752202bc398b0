"""Play policies of the thesis task in turn through the same episodes, and record them."""

from collections.abc import Iterator, Sequence

import numpy as np

from oa_rl_core.abstraction.rules import greedy_agent
from oa_rl_core.config.run import RunConfig
from oa_rl_core.geometry import Pose, compose
from oa_rl_core.learning.loops import AgentController
from oa_rl_core.learning.policy import Policy
from oa_rl_core.perception.state import sector_edges
from oa_rl_core.playback.recording import Frame, Played, Recorder, Recording
from oa_rl_core.simulation.interface import Episode, Simulator
from oa_rl_core.task.controller import play_episode
from oa_rl_core.task.environment import OaRlEnv
from oa_rl_core.task.physics import EpisodeSetup
from oa_rl_core.worlds.sampler import episode_world


class _Player:
    def __init__(self, config: RunConfig, policy: Policy, simulator: Simulator | None) -> None:
        self._config, self._agent = config, greedy_agent(config, policy)
        self._environment = OaRlEnv(config, simulator)
        self._controller = AgentController(config, self._agent)
        self._setup = EpisodeSetup(config, config.seed)  # It tells where each goal is.

    def play(self, episode: Episode) -> Recording:
        config, recorder, reward = self._config, Recorder(), 0.0
        layout, mounting = config.perception.layout, Pose(config.robot.laser.x, 0.0, 0.0)
        for step in play_episode(self._environment, self._controller, episode):
            state, laser = step.readings, compose(step.pose, mounting)
            ranges = state[layout["sectors"]] * config.perception.max_range
            strips, values = state[layout["strips"]], self._agent.values(state)
            recorder.add(
                Frame(recorder.steps, step.pose, laser, ranges, strips=strips, values=values)
            )
            reward += step.reward
        self._setup.begin_episode(episode)
        x, y = self._setup.sampler.goal.tolist()
        world = episode_world(config, *episode) if config.world.random else config.world
        place = world, (x, y), np.radians(sector_edges(config))
        ending = step.outcome, recorder.length, {"reward": reward}
        return Recording(episode.number + 1, *place, recorder.frames(), *ending)


def record_policies(
    entrants: Sequence[tuple[RunConfig, Policy]], numbers: range, simulator: Simulator | None
) -> Iterator[Played]:
    """They share a world, a robot and a seed, and so any `simulator`. `numbers` count from 0."""
    players = [_Player(config, policy, simulator) for config, policy in entrants]
    for number in numbers:
        yield [player.play(Episode(entrants[0][0].seed, number)) for player in players]
