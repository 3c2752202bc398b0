"""The Pioneer's rules: their policy file, and the agent that follows them."""

import numpy as np

from oa_rl_core.abstraction.codebook import Codebook, nearest
from oa_rl_core.abstraction.features import fill_features, scales_of
from oa_rl_core.abstraction.wording import action_names
from oa_rl_core.arrays import Singles
from oa_rl_core.config.run import RunConfig
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.errors import InputError
from oa_rl_core.learning.agent import Agent
from oa_rl_core.learning.learners import find_learner
from oa_rl_core.learning.policy import RULES, Policy

_PRINTABLE = range(32, 127)


def rule_policy(task: TaskConfig, book: Codebook, conditions: list[str], episodes: int) -> Policy:
    """A policy file holds only arrays, so each rule's words are a row of character codes."""
    width = max(map(len, conditions))
    codes = np.array([list(words.ljust(width).encode("ascii")) for words in conditions])
    arrays = book._asdict() | {"conditions": codes}
    tensors = {name: array.astype(np.float32) for name, array in arrays.items()}
    return Policy(RULES, task, tensors, episodes)


def read_rules(policy: Policy) -> tuple[Codebook, list[str]]:
    """Compiled code checks no bounds, so every shape and action is checked here."""
    tensors, features = policy.tensors, scales_of(policy.task).size
    count = np.size(tensors.get("actions", ()))
    shapes = {
        "prototypes": (count, features),
        "actions": (count,),
        "relevances": (features,),
        "conditions": (count, np.size(tensors.get("conditions", ())) // max(count, 1)),
    }
    if (
        not count
        or {name: tensor.shape for name, tensor in tensors.items()} != shapes
        or any(tensor.dtype != np.float32 for tensor in tensors.values())
        or not np.isin(tensors["actions"], range(len(policy.task.actions))).all()
        or not np.isin(tensors["conditions"], _PRINTABLE).all()
        or tensors["relevances"].min() <= 0
    ):
        raise InputError("the policy's rules do not match its own description")
    prototypes, actions, relevances = (tensors[name].copy() for name in Codebook._fields)
    conditions = [row.tobytes().decode().strip() for row in tensors["conditions"].astype(np.uint8)]
    return Codebook(prototypes, actions.astype(np.int64), relevances), conditions


class Matcher:
    """Finds the rule that fires in a state of the task that a codebook was made for."""

    def __init__(self, task: TaskConfig, book: Codebook) -> None:
        self.book = book
        self._scales, self._state_size = scales_of(task), task.perception.state_size
        self._features = np.zeros(self._scales.size, np.float32)

    def features(self, state: Singles) -> Singles:
        if np.shape(state) != (self._state_size,):
            raise InputError(
                f"a state must have {self._state_size} values; got shape {np.shape(state)}"
            )
        fill_features(self._scales, np.ascontiguousarray(state, np.float32), self._features)
        return self._features

    def rule(self, state: Singles) -> int:
        return nearest(self.book.prototypes, self.book.relevances, self.features(state))

    def action(self, state: Singles) -> int:
        return int(self.book.actions[self.rule(state)])


class RuleAgent(Agent):
    """Takes the action of the nearest prototype, and never learns."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        book, conditions = read_rules(policy)
        self.matcher, names = Matcher(policy.task, book), action_names(policy.task.actions)
        self.sentences = [
            f"{words}: {names[action]}"
            for words, action in zip(conditions, book.actions, strict=True)
        ]

    def act(self, state: Singles, advised: int | None = None) -> int:
        return self.matcher.action(state) if advised is None else advised

    def values(self, state: Singles) -> Singles:
        """Return 1 on one of an action's prototypes, 0 at a border, and down to -1 beyond it."""
        book = self.matcher.book
        least = np.full(len(self._policy.task.actions), np.inf)
        np.minimum.at(least, book.actions, book.distances(self.matcher.features(state)[None])[0])
        first, second = np.sort(least)[:2]
        rivals = np.where(least == first, second, first)
        with np.errstate(invalid="ignore", divide="ignore"):
            return np.asarray(np.nan_to_num(2 / (1 + least / rivals) - 1), np.float32)

    def reason(self, state: Singles) -> str:
        rule = self.matcher.rule(state)
        return f"Rule {rule + 1}: {self.sentences[rule]}"

    def policy(self) -> Policy:
        return self._policy


def greedy_agent(config: RunConfig, policy: Policy) -> Agent:
    """An agent that follows `policy`, and neither explores nor learns."""
    if policy.task.navigates:
        raise InputError(
            "it is a navigator; use it with oa-rl eval, oa-rl barn or the Navigator class"
        )
    if policy.kind == RULES:
        return RuleAgent(policy)
    return find_learner(policy.kind).greedy(config, policy)


def greedy_in_own_task(policy: Policy) -> Agent:
    """Return a greedy agent for the task that the policy was trained for."""
    return greedy_agent(RunConfig.parse(policy.task_settings()), policy)
