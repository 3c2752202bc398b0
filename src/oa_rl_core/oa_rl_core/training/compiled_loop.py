"""The thesis's learner and the embedded simulator in one compiled function."""

import numpy as np

from oa_rl_core.arrays import Singles
from oa_rl_core.config.run import RunConfig
from oa_rl_core.jit import compiled
from oa_rl_core.learning.adaptive import AdaptiveAgent
from oa_rl_core.learning.reuse import SOURCE
from oa_rl_core.learning.sarsa.agent import SarsaAgent
from oa_rl_core.learning.sarsa.decisions import SarsaState, act, end_episode, observe
from oa_rl_core.task.compiled_step import Simulation, begin_episode, build_simulation, take_action
from oa_rl_core.task.episodes import Episodes, empty_episodes, record_pose, record_step
from oa_rl_core.task.rules import Outcome
from oa_rl_core.worlds.checks import check_world
from oa_rl_core.worlds.sampler import EpisodeSampler, build_sampler

_STEPS_PER_CHUNK = 100_000


@compiled
def _play(
    simulation: Simulation,
    sampler: EpisodeSampler,
    sarsa: SarsaState,
    first: int,
    state: Singles,
    episodes: Episodes,
) -> None:
    streams = sampler.streams
    for row in range(len(episodes.outcomes)):
        pose, outcome = (
            begin_episode(simulation, sampler, first + row, state),
            Outcome.RUNNING.value,
        )
        record_pose(episodes, row, pose)
        while outcome == Outcome.RUNNING.value:
            action = act(sarsa, state)
            steps = episodes.steps[row] + 1
            pose, outcome, reward = take_action(simulation, pose, action, steps, streams, state)
            observe(sarsa.memory, reward)
            record_step(episodes, row, action, reward, pose)
        episodes.outcomes[row] = outcome
        episodes.by_source[row] = sarsa.acting[0] == SOURCE
        end_episode(sarsa, outcome == Outcome.GOAL.value)


class CompiledLoop:
    def __init__(
        self, config: RunConfig, agent: SarsaAgent | AdaptiveAgent, first_episode: int = 0
    ) -> None:
        check_world(config)
        self._agent = agent
        self._sampler = build_sampler(config, config.seed)
        self._simulation = build_simulation(config, self._sampler.goal)
        self._episode = int(first_episode)
        self._state = np.zeros(config.perception.state_size, np.float32)
        self._max_steps = config.rules.max_steps
        self.chunk = _STEPS_PER_CHUNK // self._max_steps

    def play(self, count: int) -> Episodes:
        episodes = empty_episodes(count, self._max_steps)
        agent, first = self._agent, 0
        if not isinstance(agent, AdaptiveAgent):
            self._fill(episodes, agent.sarsa)
            return episodes
        while first < count:
            end = first + agent.episodes_to_review
            part = Episodes._make(column[first:end] for column in episodes)
            assert isinstance(agent.current, SarsaAgent)
            self._fill(part, agent.current.sarsa)
            agent.review()
            first = end
        return episodes

    def _fill(self, episodes: Episodes, sarsa: SarsaState) -> None:
        _play(self._simulation, self._sampler, sarsa, self._episode, self._state, episodes)
        self._episode += len(episodes.outcomes)
