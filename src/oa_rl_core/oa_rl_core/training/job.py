"""A job is an agent with episodes to play. A loop here, or the ROS graph, plays them."""

import contextlib
from typing import Any

import numpy as np

from oa_rl_core.abstraction.rules import greedy_agent
from oa_rl_core.config.run import RunConfig
from oa_rl_core.errors import RunError
from oa_rl_core.geometry import Pose
from oa_rl_core.learning.agent import Agent
from oa_rl_core.learning.loops import fastest_loop
from oa_rl_core.learning.policy import Policy
from oa_rl_core.perception import NOT_SEEN
from oa_rl_core.perception.state import AT_REST, build_state
from oa_rl_core.runs.measures import describe_score, score
from oa_rl_core.runs.progress import Progress
from oa_rl_core.signals import deferred_signals
from oa_rl_core.simulation.interface import Simulator
from oa_rl_core.task.controller import Command, Step
from oa_rl_core.task.episodes import Episodes, empty_episodes, record
from oa_rl_core.task.rules import Outcome


class Job:
    """Keeps each episode's outcome, and reports progress if given somewhere to.

    An adaptive agent's episodes in its source task come first, and are not counted as played.
    """

    def __init__(self, config: RunConfig, agent: Agent, progress: Progress | None = None) -> None:
        self.config = config
        self.agent = agent
        self._progress = progress
        self.resume_from(np.zeros(0, np.int8), np.zeros(0, np.int8))

    @property
    def remaining(self) -> int:
        done, total = self.agent.steps_done or (self.played, self.config.episodes)
        return total - done

    @property
    def all_played(self) -> int:
        """The number of episodes played, including those of a source task."""
        return self.played + len(self.source_outcomes)

    @property
    def outcomes(self) -> np.ndarray:
        return self._outcomes[: self.played]

    def warm_up(self) -> None:
        """Compile what an episode calls, so that a robot never waits for it. Changes nothing."""
        snapshot, perception = self.agent.save(), self.config.perception
        state = build_state(perception, np.zeros(perception.sectors, np.float32), NOT_SEEN, AT_REST)
        for command in (None, Command(action=self.agent.act(state))):
            record(empty_episodes(1, 1), 0, Step(state, Pose(0.0, 0.0, 0.0), command=command))
        self.agent.observe(0.0, state)
        self.agent.end_episode(Outcome.TIMEOUT)
        self.agent.restore(snapshot)

    def record(self, episodes: Episodes) -> None:
        """Store the episodes. Jobs that keep more than the outcomes override this."""

    def checkpoint(self) -> None:
        """Save the job between episodes. Jobs that can be resumed override this."""

    def resume_from(self, outcomes: np.ndarray, source_outcomes: np.ndarray) -> None:
        """Count as played the episodes that a restored agent has already learned from."""
        self.played, self.source_outcomes = len(outcomes), source_outcomes
        self._outcomes = np.zeros(max(self.config.episodes, self.played), np.int8)
        self._outcomes[: self.played] = outcomes
        self.in_source_task = self.agent.source_task_batch > 0

    def add(self, episodes: Episodes) -> None:
        if not self.agent.policy().is_finite:
            raise RunError(
                f"the weights diverged after episode {self.played}, and the last good ones are "
                "kept; start a new run with a lower learning rate or smaller rewards"
            )
        if len(episodes.outcomes):
            self.record(episodes)
        if self.in_source_task:
            self.source_outcomes = np.append(self.source_outcomes, episodes.outcomes)
            self.in_source_task = self.agent.source_task_batch > 0
            if self._progress:
                self._progress.update(self.source_outcomes, None)
            return
        first, self.played = self.played, self.played + len(episodes.outcomes)
        if self.played > len(self._outcomes):  # A run by steps has no set number of episodes.
            self._outcomes = np.resize(self._outcomes, 2 * self.played)
        self._outcomes[first : self.played] = episodes.outcomes
        if self._progress and self.played:
            self._progress.update(self.outcomes, self.config.episodes, self.agent.steps_done)

    def finish(self) -> None:
        """Called once, however the playing ends."""
        if self._progress:
            self._progress.close()

    def result(self) -> dict[str, Any]:
        """Return the finished job's measures."""
        return score(self.outcomes)

    def describe(self) -> list[str]:
        """Return the result as lines of text."""
        return describe_score(self.result())


def play(job: Job, simulator: Simulator | None = None) -> None:
    """Play a job to its end, in the fastest loop that fits. The default simulator is embedded."""
    try:
        if not job.remaining:
            return
        loop = fastest_loop(job.config, job.agent, simulator)
        while job.remaining:
            # Ctrl-C waits until the episodes are recorded, except on a slow simulator.
            with contextlib.nullcontext() if simulator else deferred_signals():
                count = min(loop.chunk, job.agent.source_task_batch or job.remaining)
                episodes = loop.play(count, job.all_played)
                with deferred_signals():
                    job.add(episodes)
    except KeyboardInterrupt:
        if not simulator:  # It came between two episodes.
            job.checkpoint()
        raise
    finally:
        with deferred_signals():
            job.finish()


class EvaluationJob(Job):
    def __init__(self, config: RunConfig, policy: Policy, progress: Progress | None = None) -> None:
        super().__init__(config, greedy_agent(config, policy), progress)
