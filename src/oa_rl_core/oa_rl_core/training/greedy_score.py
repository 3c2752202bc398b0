"""Score a run's policy without exploration, briefly, on the first episodes of `oa-rl eval`.

The limits count decisions and not seconds, so that a seed gives the same score on any machine.
"""

import contextlib
import json
from typing import Any

import numpy as np

from oa_rl_core.abstraction.rules import greedy_agent
from oa_rl_core.config.run import RunConfig
from oa_rl_core.errors import InputError
from oa_rl_core.files import write_atomically
from oa_rl_core.learning.learners import evaluation_config
from oa_rl_core.learning.loops import fastest_loop
from oa_rl_core.learning.policy import Policy, load_policy
from oa_rl_core.navigation import Navigator
from oa_rl_core.navigation.evaluation import Drive, drives, score_drives
from oa_rl_core.runs.folder import RunFolder
from oa_rl_core.runs.measures import score

_MOST_EPISODES, _EPISODES_AT_ONCE = 1000, 10
_COMPILED_DECISIONS, _PYTHON_DECISIONS = 100_000, 5000  # Either takes a fraction of a second.
_FEWEST_DRIVES, _MOST_DRIVES, _COMMANDS = 8, 30, 4000


def _score_agent(config: RunConfig, policy: Policy) -> dict[str, Any]:
    agent, outcomes = greedy_agent(config, policy), list[int]()
    loop = fastest_loop(config, agent)
    decisions_left = _COMPILED_DECISIONS if agent.is_compiled else _PYTHON_DECISIONS
    while decisions_left > 0 and len(outcomes) < _MOST_EPISODES:
        episodes = loop.play(_EPISODES_AT_ONCE, len(outcomes))
        outcomes += episodes.outcomes.tolist()
        decisions_left -= int(episodes.steps.sum())
    return score(np.array(outcomes))


def _drive_navigator(config: RunConfig, policy: Policy) -> list[Drive]:
    limits = config.navigation.max_speed, config.navigation.goal_tolerance
    navigator, played = Navigator(policy, None, *limits), []
    for one in drives(config.model_copy(update={"episodes": _MOST_DRIVES}), navigator, True):
        played.append(one)
        if len(played) >= _FEWEST_DRIVES and sum(len(d.poses) for d in played) >= _COMMANDS:
            break
    return played


def write_greedy_score(folder: RunFolder, run: RunConfig, is_complete: bool) -> list[Drive]:
    """Replace the run's score, if it is to have one. Return a navigator's drives, for plotting."""
    folder.greedy_score.unlink(missing_ok=True)
    played: list[Drive] = []
    # A simulator says nothing of a robot's room. A stop must not wait for one to compile, but a
    # navigator's report needs the drives anyway.
    if run.sim == "robot" or not (is_complete or run.navigates):
        return played
    with contextlib.suppress(InputError):  # A stored run's world may fail a newer check.
        config = evaluation_config(policy := load_policy(folder.policy))
        if run.navigates:
            result = score_drives(played := _drive_navigator(config, policy))
            result.pop("command_ms", None)  # It would make equal runs differ.
        else:
            result = _score_agent(config, policy)
        result = {"sim": config.sim, "seed": config.seed} | result
        write_atomically(folder.greedy_score, (json.dumps(result, indent=2) + "\n").encode())
    return played
