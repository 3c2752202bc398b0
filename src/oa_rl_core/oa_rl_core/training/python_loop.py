"""Any agent in the Gymnasium environment, on any simulator."""

from oa_rl_core.config.run import RunConfig
from oa_rl_core.learning.agent import Agent
from oa_rl_core.simulation.interface import Simulator
from oa_rl_core.task.environment import OaRlEnv
from oa_rl_core.task.episodes import (
    Episodes,
    close_episode,
    empty_episodes,
    record_pose,
    record_step,
)
from oa_rl_core.task.rules import Outcome
from oa_rl_core.task.shaping import ProgressReward


class PythonLoop:
    def __init__(
        self,
        config: RunConfig,
        agent: Agent,
        simulator: Simulator | None = None,
        first_episode: int = 0,
    ) -> None:
        self._agent = agent
        self._environment = OaRlEnv(config, simulator)
        self._progress = ProgressReward(config)
        self._first_seed: int | None = config.seed
        self._episode = first_episode
        self._max_steps = config.rules.max_steps
        self.chunk = 1 if simulator else 20

    def play(self, count: int) -> Episodes:
        episodes = empty_episodes(count, self._max_steps)
        for row in range(count):
            self._play_one(episodes, row)
        return episodes

    def _play_one(self, episodes: Episodes, row: int) -> None:
        state, info = self._environment.reset(
            seed=self._first_seed, options={"episode": self._episode}
        )
        self._progress.begin_episode(self._episode, info["pose"])
        self._first_seed, self._episode = None, self._episode + 1
        record_pose(episodes, row, info["pose"])
        terminated = truncated = False
        while not (terminated or truncated):
            action = self._agent.act(state)
            state, reward, terminated, truncated, info = self._environment.step(action)
            self._agent.observe(reward + self._progress.after_moving_to(info["pose"]), state)
            record_step(episodes, row, action, reward, info["pose"])
        close_episode(episodes, row, self._agent, Outcome[info["outcome"].upper()])
