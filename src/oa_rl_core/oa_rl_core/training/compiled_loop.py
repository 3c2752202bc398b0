"""The thesis's learner and the embedded simulator in one compiled function."""

import numpy as np

from oa_rl_core.arrays import Singles
from oa_rl_core.config.run import RunConfig
from oa_rl_core.jit import compiled
from oa_rl_core.learning.adaptive import AdaptiveAgent
from oa_rl_core.learning.decisions import Mind, act, end_episode, observe
from oa_rl_core.learning.reuse import SOURCE
from oa_rl_core.learning.sarsa import SarsaAgent
from oa_rl_core.task.arena import Arena, begin_episode, build_arena, take_action
from oa_rl_core.task.rules import Outcome
from oa_rl_core.training.episodes import Episodes, blank_episodes, note_pose, note_step
from oa_rl_core.worlds.checks import check_world
from oa_rl_core.worlds.dealer import Dealer, build_dealer

_STEPS_PER_CHUNK = 100_000


@compiled
def _play(
    arena: Arena, dealer: Dealer, mind: Mind, first: int, state: Singles, episodes: Episodes
) -> None:
    streams = dealer.streams
    for row in range(len(episodes.outcomes)):
        pose, outcome = begin_episode(arena, dealer, first + row, state), Outcome.RUNNING.value
        note_pose(episodes, row, pose)
        while outcome == Outcome.RUNNING.value:
            action = act(mind, state)
            steps = episodes.steps[row] + 1
            pose, outcome, reward = take_action(arena, pose, action, steps, streams, state)
            observe(mind.memory, reward)
            note_step(episodes, row, action, reward, pose)
        episodes.outcomes[row] = outcome
        episodes.by_source[row] = mind.driver[0] == SOURCE
        end_episode(mind, outcome == Outcome.GOAL.value)


class CompiledLoop:
    def __init__(
        self, config: RunConfig, agent: SarsaAgent | AdaptiveAgent, first_episode: int = 0
    ) -> None:
        check_world(config)
        self._agent = agent
        self._dealer = build_dealer(config, config.seed)
        self._arena = build_arena(config, self._dealer.goal)
        self._episode = int(first_episode)
        self._state = np.zeros(config.perception.state_size, np.float32)
        self._max_steps = config.rules.max_steps
        self.chunk = _STEPS_PER_CHUNK // self._max_steps

    def play(self, count: int) -> Episodes:
        episodes = blank_episodes(count, self._max_steps)
        agent, first = self._agent, 0
        if not isinstance(agent, AdaptiveAgent):
            self._fill(episodes, agent.mind)
            return episodes
        while first < count:
            end = first + agent.episodes_to_review
            part = Episodes._make(column[first:end] for column in episodes)
            assert isinstance(agent.current, SarsaAgent)
            self._fill(part, agent.current.mind)
            agent.review()
            first = end
        return episodes

    def _fill(self, episodes: Episodes, mind: Mind) -> None:
        _play(self._arena, self._dealer, mind, self._episode, self._state, episodes)
        self._episode += len(episodes.outcomes)
