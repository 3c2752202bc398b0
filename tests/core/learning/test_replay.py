import numpy as np
import pytest

from oa_rl_core.config.run import load_config
from oa_rl_core.learning.sarsa.agent import SarsaAgent
from oa_rl_core.task.rules import Outcome


def agent_after(count, **replay):
    """Episode n is one step, in a state that is 1 at n % 24 alone, and its reward is n / 1000."""
    agent = SarsaAgent(load_config(replay=True, experience_replay=replay))
    for number in range(count):
        play_marked(agent, number)
    return agent


def play_marked(agent, number):
    state = np.eye(24, dtype=np.float32)[number % 24]
    agent.act(state)
    agent.observe(number / 1000, state)
    agent.end_episode(Outcome.GOAL)


def stored(agent):
    return sorted(np.round(agent.save()["replay_rewards"][1:, 0] * 1000).astype(int))


def test_the_oldest_episode_can_be_the_one_replaced():
    assert stored(agent_after(250, replace="oldest")) == list(range(150, 250))


def test_by_default_a_random_episode_is_replaced():
    kept = stored(agent_after(200))
    assert len(set(kept)) == 100
    assert kept[-1] == 199
    assert sum(number < 100 for number in kept) == pytest.approx(100 * 0.99**100, abs=10)


@pytest.mark.parametrize(("replayed", "expected"), [(100, {20}), (7, {7, 8})])
def test_every_tenth_episode_replays_that_many_different_ones(replayed, expected):
    agent, inputs_learned = agent_after(18, episodes=replayed), []
    for number in (18, 19):
        before = agent.policy().tensors["hidden_weight"]
        play_marked(agent, number)
        inputs_learned.append((agent.policy().tensors["hidden_weight"] != before).any(1).sum())
    assert inputs_learned[0] == 1
    assert inputs_learned[1] in expected
