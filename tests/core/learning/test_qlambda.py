import dataclasses

import numpy as np
import pytest
from support import ROOT, free_poses

from oa_rl_core.abstraction.rules import greedy_agent
from oa_rl_core.config.run import load_config
from oa_rl_core.config.task import Perception
from oa_rl_core.errors import InputError
from oa_rl_core.geometry import Pose
from oa_rl_core.learning.learners import evaluation_config, fine_tuning_config
from oa_rl_core.learning.loops import AgentController, PythonLoop
from oa_rl_core.learning.policy import load_policy
from oa_rl_core.learning.qlambda.fitting import Mirror, fill_returns
from oa_rl_core.learning.qlambda.network import StateHistory
from oa_rl_core.learning.qlambda.replay import (
    CONTINUES,
    TERMINAL,
    TRUNCATED,
    ReplayBuffer,
    Transitions,
)
from oa_rl_core.learning.resizing import state_map
from oa_rl_core.task.controller import Step
from oa_rl_core.task.embedded import EmbeddedSimulator
from oa_rl_core.task.environment import perceive
from oa_rl_core.task.rules import Outcome
from oa_rl_core.training.agents import build_agent
from oa_rl_core.training.job import EvaluationJob, Job, play


def steps_of(numbers, ending, rewards=None):
    states = np.array(numbers, np.float32)[:, None]
    endings = np.array([CONTINUES] * (len(numbers) - 1) + [ending], np.int8)
    rewards = np.zeros(len(numbers), np.float32) if rewards is None else rewards
    return Transitions(states, np.zeros(len(numbers), np.int64), rewards, states + 1, endings)


def greedy_success(policy, **task):
    play(job := EvaluationJob(evaluation_config(policy, episodes=300, seed=77, **task), policy))
    return job.result()["goal_pct"]


@pytest.fixture(scope="module")
def learned():
    config = load_config(learner="qlambda", episodes=150, seed=20)
    play(Job(config, agent := build_agent(config)))
    return agent.policy()


def test_it_learns_the_thesis_s_task_in_150_episodes(learned):
    assert greedy_success(learned) >= 96


@pytest.mark.parametrize("ending", [TERMINAL, TRUNCATED])
def test_returns_are_the_weighted_mean_of_n_step_returns(ending):
    rewards, values = np.random.default_rng(0).normal(size=(2, 7)).astype(np.float32)
    gamma, decay, returns = 0.9, 0.6, np.zeros(14, np.float32)
    twice = Transitions._make(np.concatenate([c, c]) for c in steps_of(range(7), ending, rewards))
    fill_returns(twice, np.tile(values, 2), gamma, decay, returns)
    values[-1] *= ending == TRUNCATED
    for t in range(7):
        n_step = [
            sum(gamma**k * rewards[t + k] for k in range(n)) + gamma**n * values[t + n - 1]
            for n in range(1, 8 - t)
        ]
        weights = [(1 - decay) * decay**k for k in range(len(n_step) - 1)] + [decay ** (6 - t)]
        assert returns[[t, t + 7]] == pytest.approx(np.dot(weights, n_step), abs=1e-5)


def test_a_full_store_keeps_the_newest_and_never_joins_two_episodes():
    buffer = ReplayBuffer(10, 1)
    for first in (0, 100, 200, 300):
        buffer.add(steps_of(range(first, first + 4), TERMINAL))
    drawn = buffer.sample(200, 3, np.random.default_rng(0))
    assert set(drawn.states[:, 0]) == {102, 103, *range(200, 204), *range(300, 304)}
    goes_on = np.flatnonzero(drawn.endings == CONTINUES)
    np.testing.assert_array_equal(drawn.states[goes_on + 1], drawn.next_states[goes_on])


def learner_and_controller():
    config = load_config(learner="qlambda", qlambda={"progress": 0})
    return (agent := build_agent(config)), AgentController(config, agent)


def test_a_time_out_is_bootstrapped_and_not_punished():
    (agent, controller), state = learner_and_controller(), np.ones(24, np.float32)
    for outcome in (Outcome.TIMEOUT, Outcome.COLLISION):
        controller.command(state)
        controller.observe(Step(state, Pose(3.0, 0.0, 0.0), -1.0, outcome))
        controller.end_episode(outcome)
    snapshot = agent.save()
    assert snapshot["store.rewards"].tolist() == [0, -1]
    assert snapshot["store.endings"].tolist() == [TRUNCATED, TERMINAL]


def test_passing_close_costs_a_little():
    (agent, controller), state = learner_and_controller(), np.ones(24, np.float32)
    for reaches in (2, 1, 0.2):
        controller.command(state)
        state[3] = reaches * agent.config.robot.reach / 8
        controller.observe(Step(state, Pose(3.0, 0.0, 0.0)))
    controller.end_episode(Outcome.GOAL)
    assert agent.save()["store.rewards"] == pytest.approx([0, -0.05, -0.1])


def test_the_mirror_image_is_what_the_mirrored_world_shows():
    def state_in(side, pose):
        obstacle = {"shape": "box", "at": [1.5, 0.6 * side], "size": [0.4, 0.4], "height": 0.35}
        world = {"goal": {"at": [0, 0], "radius": 0.2}, "starts": [[4, 0]], "obstacles": [obstacle]}
        task = load_config(world=world, perception={"strips": 10})
        readings = EmbeddedSimulator(task).reset(Pose(pose.x, pose.y * side, pose.heading * side))
        return perceive(task, readings, (0.1, 0.2)[::side])

    config = load_config(perception={"strips": 10})
    poses = [p for p in free_poses(config, np.random.default_rng(1), 40, True) if p.x < 0.5]
    ours, theirs = (np.array([state_in(side, pose) for pose in poses]) for side in (1, -1))
    actions = np.arange(len(poses)) % 6
    Mirror(config).reflect(
        steps := Transitions(ours, actions, None, ours.copy(), None), slice(None)
    )
    np.testing.assert_allclose(steps.states, theirs, atol=1e-5)
    assert steps.actions[:6].tolist() == [0, 2, 1, 3, 5, 4]


def test_a_lopsided_table_is_not_mirrored():
    states = np.arange(24, dtype=np.float32)[None]
    steps = Transitions(states.copy(), np.array([1]), None, states.copy(), None)
    Mirror(load_config(actions=2)).reflect(steps, slice(None))
    assert (steps.states.tolist(), steps.actions.tolist()) == (states.tolist(), [1])


@pytest.mark.parametrize(("sectors", "strips"), [(11, 11), (22, 5), (7, 16)])
def test_a_state_keeps_its_meaning_at_another_size(sectors, strips):
    ours = Perception(sectors=sectors, strips=strips)
    state = np.array([0.25] * sectors + [1] + [0] * (strips - 1) + [0.1, 0.2], np.float32)
    theirs = state @ state_map(ours, Perception())
    assert theirs[[*range(11), 22, 23]] == pytest.approx([0.25] * 11 + [0.1, 0.2])
    assert (theirs[11:22].sum(), theirs[11:22].argmax()) == (pytest.approx(1), 0)


@pytest.mark.parametrize("learner", ["sarsa", "qlambda"])
def test_a_policy_transfers_to_more_sectors(learner, learned, trained):
    source = learned if learner == "qlambda" else load_policy(trained.policy)
    config = load_config(learner=learner, transfer="pt", perception={"sectors": 16})
    assert greedy_success(build_agent(config, source).policy()) > 60


def test_a_transfer_to_another_world_starts_ahead_of_scratch(learned):
    def early_success(transfer, source):
        config = load_config(learner="qlambda", transfer=transfer, world="random", episodes=5)
        play(Job(config, agent := build_agent(config, source)))
        return greedy_success(agent.policy())

    assert early_success("pt", learned) > early_success("none", None) + 25


@pytest.mark.parametrize("learner", ["sarsa", "qlambda"])
def test_either_learner_reuses_a_qlambda_source_of_another_size(learner, learned):
    config = load_config(learner=learner, transfer="pr", perception={"sectors": 22})
    episodes = PythonLoop(config, agent := build_agent(config, learned)).play(20)
    assert episodes.by_source.sum() > 5
    assert np.mean(episodes.outcomes[episodes.by_source] == Outcome.GOAL) > 0.6
    assert (agent.policy().kind, agent.policy().episodes) == (learner, 170)


def test_weights_are_copied_only_within_a_learner(learned):
    with pytest.raises(InputError, match="learner qlambda, but the task has sarsa"):
        build_agent(load_config(transfer="pt"), learned)


def test_a_policy_with_a_tensor_missing_is_refused(learned):
    tensors = {name: array for name, array in learned.tensors.items() if name != "second.bias"}
    with pytest.raises(InputError, match="do not match"):
        greedy_agent(load_config(), dataclasses.replace(learned, tensors=tensors))


def test_recall_holds_fading_averages_of_one_episode():
    recall = StateHistory(np.array([0.5], np.float32))
    first, second = np.array([[1, 0], [0, 4]], np.float32)
    assert recall.record(first).tolist() == [[1, 0], [1, 0]]
    assert recall.after(second).tolist() == recall.record(second).tolist() == [[0, 4], [0.5, 2]]
    recall.clear()
    assert recall.after(first).tolist() == [[1, 0], [1, 0]]


def test_the_shipped_policy_has_its_config_s_task_and_crosses_unseen_worlds():
    policy, config = load_policy("pioneer3dx"), load_config(ROOT / "config/pioneer3dx.yaml")
    assert policy.task_settings() == build_agent(config).policy().task_settings()
    assert policy.episodes == config.episodes
    assert greedy_success(policy) >= 95


@pytest.mark.parametrize("file", ["pioneer3dx", ROOT / "tests/data/pioneer3dx.safetensors"])
def test_going_on_gently_keeps_what_was_learned(file):
    policy = load_policy(file)
    config = fine_tuning_config(evaluation_config(policy, episodes=20), file)
    play(Job(config, agent := build_agent(config, policy)))
    assert agent.policy().episodes == policy.episodes + 20
    assert greedy_success(agent.policy()) > 90


def test_a_file_in_another_folder_can_name_the_shipped_policy(tmp_path):
    (tmp_path / "run.yaml").write_text("{transfer: pr, source: pioneer3dx}")
    assert load_policy(load_config(tmp_path / "run.yaml").source).kind == "qlambda"
