"""The thesis's learner and the embedded simulator in one compiled function."""

import numpy as np

from oa_rl_core.arrays import Singles
from oa_rl_core.config.run import RunConfig
from oa_rl_core.jit import compiled
from oa_rl_core.learning.adaptive import AdaptiveAgent
from oa_rl_core.learning.decisions import Mind, act, end_episode, observe
from oa_rl_core.learning.reuse import SOURCE
from oa_rl_core.learning.sarsa import SarsaAgent
from oa_rl_core.streams import Streams, seed_streams
from oa_rl_core.task.arena import Arena, build_arena, place, take_action
from oa_rl_core.task.rules import Outcome, draw_start
from oa_rl_core.training.episodes import Episodes, blank_episodes, note_pose, note_step

_STEPS_PER_CHUNK = 100_000


@compiled
def _play(arena: Arena, mind: Mind, streams: Streams, state: Singles, episodes: Episodes) -> None:
    for row in range(len(episodes.outcomes)):
        pose, outcome = draw_start(arena.referee, streams), Outcome.RUNNING.value
        place(arena, pose, streams, state)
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
    def __init__(self, config: RunConfig, agent: SarsaAgent | AdaptiveAgent) -> None:
        self._agent = agent
        self._arena = build_arena(config)
        self._streams = seed_streams(config.seed)
        self._state = np.zeros(config.perception.state_size, np.float32)
        self._max_steps = config.rules.max_steps
        self.chunk = _STEPS_PER_CHUNK // self._max_steps

    def play(self, count: int) -> Episodes:
        episodes = blank_episodes(count, self._max_steps)
        agent, first = self._agent, 0
        if not isinstance(agent, AdaptiveAgent):
            _play(self._arena, agent.mind, self._streams, self._state, episodes)
            return episodes
        while first < count:
            end = first + agent.episodes_to_review
            part = Episodes._make(column[first:end] for column in episodes)
            assert isinstance(agent.current, SarsaAgent)
            _play(self._arena, agent.current.mind, self._streams, self._state, part)
            agent.review()
            first = end
        return episodes
