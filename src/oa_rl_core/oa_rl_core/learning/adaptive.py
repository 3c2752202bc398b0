"""Miriti's updated framework (sections 6.2 and 6.3), which decides for itself when to switch.

It learns the source task with replay until success declines, transfers, learns the target task
without replay, and switches reuse on at the first decline there.
"""

import math
from collections.abc import Callable

import numpy as np

from oa_rl_core.arrays import Singles
from oa_rl_core.config.run import RunConfig
from oa_rl_core.learning.advising import ReusingAgent
from oa_rl_core.learning.agent import Agent, Snapshot, Switch, nest, unnest
from oa_rl_core.learning.mapping import map_actions
from oa_rl_core.learning.policy import Policy
from oa_rl_core.learning.sarsa.agent import SarsaAgent
from oa_rl_core.learning.transfer import source_config
from oa_rl_core.task.compiled_step import CompiledTask
from oa_rl_core.task.episodes import Episodes
from oa_rl_core.task.rules import Outcome

Phase = SarsaAgent | ReusingAgent
_SWITCHES = ("transfer", "reuse")


class AdaptiveAgent(Agent):
    """Learns a source task and then the target. Given a `source`, it begins at the transfer."""

    def __init__(
        self,
        config: RunConfig,
        source: Policy | None,
        build_phase: Callable[[RunConfig, Policy | None], Phase],
    ) -> None:
        self._build_phase = build_phase
        self._config = config
        self._given_source = source
        self._begin()
        self.is_compiled = self.current.is_compiled

    @property
    def source_task_batch(self) -> int:
        return 0 if self.learned_source else self.episodes_to_review

    @property
    def follows_source(self) -> bool:
        return self.current.follows_source

    @property
    def updates(self) -> int:
        return sum(agent.updates for agent in self._agents)

    @property
    def current(self) -> Phase:
        return self._agents[-1]

    @property
    def episodes_to_review(self) -> int:
        """How many more episodes can be played before anything might switch."""
        settings, played = self._config.adaptive, int(self.current.reuse.episodes.sum())
        to_window_end = settings.window - played % settings.window
        if self.learned_source:
            return to_window_end
        return min(to_window_end, settings.max_source_episodes - played)

    def act(self, state: Singles, advised: int | None = None) -> int:
        return self.current.act(state, advised)

    def observe(self, reward: float, state: Singles) -> None:
        self.current.observe(reward, state)

    def end_episode(self, outcome: Outcome) -> None:
        self.current.end_episode(outcome)
        self.review()

    def abandon_episode(self) -> None:
        self.current.abandon_episode()

    def values(self, state: Singles) -> Singles:
        return self.current.values(state)

    def play_compiled(self, task: CompiledTask, first: int, episodes: Episodes) -> None:
        played = 0
        while played < len(episodes.outcomes):
            end = played + self.episodes_to_review
            part = Episodes._make(column[played:end] for column in episodes)
            self.current.play_compiled(task, first + played, part)
            self.review()
            played = end

    def review(self) -> None:
        """At a window's end, compare its success with that of the window before."""
        settings, reuse = self._config.adaptive, self.current.reuse
        played, totals = int(reuse.episodes.sum()), self._goal_totals
        if played == len(totals) * settings.window:
            totals.append(int(reuse.goals.sum()))
        rates = [math.nan, math.nan, *(100 * np.diff(totals[-3:]) / settings.window).tolist()]
        earlier, recent = rates[-2:]
        if not self.learned_source and (recent < earlier or played == settings.max_source_episodes):
            self._transfer(self.current.policy(), earlier, recent)
        elif self.learned_source and recent < earlier and not reuse.is_on[0]:
            self._start_reuse(played, earlier, recent)

    def policy(self) -> Policy:
        return self.current.policy()

    def save(self) -> Snapshot:
        switches = np.array([switch[1:] for switch in self.transfer_switches], np.float64)
        snapshot = {"switches": switches, "goal_totals": np.array(self._goal_totals)}
        for phase, agent in enumerate(self._agents):
            snapshot |= nest(str(phase), agent.save())
        return snapshot

    def restore(self, snapshot: Snapshot) -> None:
        self._begin()
        self.current.restore(unnest("0", snapshot))
        rows = snapshot["switches"].tolist()
        for kind, (episode, _, *rates) in zip(_SWITCHES, rows, strict=False):
            if kind == "reuse":
                self._start_reuse(int(episode), *rates)
            elif not self.learned_source:
                self._transfer(self.current.policy(), *rates)
                self.current.restore(unnest("1", snapshot))
        self._goal_totals = snapshot["goal_totals"].tolist()

    def _begin(self) -> None:
        self.learned_source: Policy | None = None
        self.transfer_switches: list[Switch] = []
        self._agents: list[Phase] = []
        self._goal_totals = [0]  # At the end of each window of the current task.
        if self._given_source:
            self._transfer(self._given_source, math.nan, math.nan)
            return
        # The source task is played in the target's environment, with a subset of its actions.
        task = source_config(self._config)
        rows = map_actions(task.actions, self._config.actions)
        actions = [self._config.actions[row] for row in rows]
        agent = self._build_phase(task.with_changes(actions=actions), None)
        agent.task_actions[:] = rows
        self._agents.append(agent)

    def _transfer(self, source: Policy, earlier: float, recent: float) -> None:
        self.learned_source, self._goal_totals = source, [0]
        self._agents.append(self._build_phase(self._config, source))
        self.transfer_switches.append(Switch("transfer", 0, source.episodes, earlier, recent))

    def _start_reuse(self, episode: int, earlier: float, recent: float) -> None:
        self.current.reuse.is_on[0] = True
        source_episodes = self.transfer_switches[0].source_episodes
        self.transfer_switches.append(Switch("reuse", episode, source_episodes, earlier, recent))
