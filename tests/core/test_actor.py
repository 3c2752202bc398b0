import os
import re
import sys

import gymnasium
import numpy as np
import pytest
from support import ROOT, run

from oa_rl_core.abstraction.rollouts import roll_out
from oa_rl_core.abstraction.rules import greedy_in_own_task
from oa_rl_core.actor import Actor
from oa_rl_core.errors import InputError

FORMAT_1 = ROOT / "tests/data/format1"


def documented_lines(policy):
    manual = (ROOT / "docs/training.md").read_text()
    lines = re.search(r"```python\n(from oa_rl_core.actor .*?)```", manual, re.DOTALL)[1]
    assert len(list(filter(None, lines.splitlines()))) == 3
    return lines.replace('"runs/quick"', repr(str(policy)))


@pytest.mark.parametrize(
    "policy",
    [FORMAT_1 / "sarsa", FORMAT_1 / "qlambda", FORMAT_1 / "rules.safetensors", "pioneer3dx"],
)
def test_the_documented_lines_drive_as_an_evaluation_does(policy):
    task = Actor(policy).task
    env, names = gymnasium.make("oa_rl_core:OaRl-v0", task=task), {}
    names["observation"], _ = env.reset(seed=0)
    exec(documented_lines(policy), names)
    actor, seen = names["actor"], []
    assert env.action_space.contains(names["action"])
    for episode in range(3):
        actor.reset()
        observation, info = env.reset(options={"episode": episode})
        while info["outcome"] == "running":
            seen.append(observation)
            observation, *_, info = env.step(actor.act(observation))
    expected = roll_out([task], greedy_in_own_task(actor.policy), 3, 0)
    np.testing.assert_array_equal(seen, expected.states)


def test_the_same_lines_navigate_without_torch():
    program = f"""
import sys, gymnasium
env = gymnasium.make("oa_rl_core:Navigate-v0", robot="jackal", world="thesis")
observation, info = env.reset(seed=0)
{documented_lines("navigate-jackal")}
while info["outcome"] == "running":
    assert env.action_space.contains(action := actor.act(observation))
    observation, *_, info = env.step(action)
print(info["outcome"], "torch" in sys.modules)
"""
    done = run([sys.executable, "-c", program])
    assert done.stdout == "goal False\n", done.stderr


def test_it_acts_for_longer_than_an_episode_and_refuses_a_wrong_observation():
    actor = Actor(FORMAT_1 / "sarsa")
    assert len({actor.act([0.5] * 24) for _ in range(2 * actor.task.rules.max_steps)}) == 1
    with pytest.raises(InputError, match="must have 24 values"):
        actor.act(np.zeros((2, 24)))
    with pytest.raises(InputError, match="finite"):
        actor.act([np.nan] * 24)


def test_a_navigator_s_actions_do_not_depend_on_the_processor_s_matrix_routines():
    script = (
        "import numpy as np; from oa_rl_core.actor import Actor; a = Actor('navigate-jackal'); "
        "print([a.act(o).tolist() for o in np.random.default_rng(0).uniform(0, 0.3, (20, 115))])"
    )
    own, older = (
        run([sys.executable, "-c", script], env=os.environ | kernel).stdout
        for kernel in ({}, {"OPENBLAS_CORETYPE": "Nehalem"})
    )
    assert own == older != ""
