"""A job is an agent with episodes to play. A loop here, or the ROS graph, plays them."""

import contextlib
from typing import Any, TypeGuard

import numpy as np

from oa_rl_core.config.run import RunConfig, load_config
from oa_rl_core.errors import RunError
from oa_rl_core.geometry import Pose
from oa_rl_core.learning.adaptive import AdaptiveAgent
from oa_rl_core.learning.agent import Agent
from oa_rl_core.learning.learners import greedy_agent
from oa_rl_core.learning.policy import Policy
from oa_rl_core.learning.sarsa.agent import SarsaAgent
from oa_rl_core.perception import NOT_SEEN, fill_state
from oa_rl_core.runs.measures import describe_score, score
from oa_rl_core.runs.progress import Progress
from oa_rl_core.signals import deferred_signals
from oa_rl_core.simulation.interface import Simulator
from oa_rl_core.task.compiled_step import AT_REST
from oa_rl_core.task.episodes import Episodes, empty_episodes, record_pose, record_step
from oa_rl_core.task.rules import Outcome
from oa_rl_core.training.compiled_loop import CompiledLoop
from oa_rl_core.training.python_loop import PythonLoop


class Job:
    """Keeps each episode's outcome, and reports progress if given somewhere to.

    An adaptive agent's episodes in its source task come first, and are not counted as played.
    """

    def __init__(self, config: RunConfig, agent: Agent, progress: Progress | None = None) -> None:
        self.config = config
        self.agent = agent
        self._outcomes = np.zeros(config.episodes, np.int8)
        self._progress = progress
        self.resume_from(self._outcomes[:0], self._outcomes[:0])

    @property
    def remaining(self) -> int:
        return self.config.episodes - self.played

    @property
    def all_played(self) -> int:
        """A source task's episodes included."""
        return self.played + len(self.source_outcomes)

    @property
    def outcomes(self) -> np.ndarray:
        return self._outcomes[: self.played]

    @property
    def longest_batch(self) -> int:
        """A batch must lie within one task."""
        if self.in_source_task and isinstance(self.agent, AdaptiveAgent):
            return self.agent.episodes_to_review
        return self.remaining

    def warm_up(self) -> None:
        """Compile what an episode calls, so that a robot never waits for it. Changes nothing."""
        snapshot, state = self.agent.save(), np.zeros(self.config.perception.state_size, np.float32)
        fill_state(state, state[:1], 1.0, NOT_SEEN, AT_REST)
        scratch = empty_episodes(1, 1)
        record_pose(scratch, 0, pose := Pose(0.0, 0.0, 0.0))
        record_step(scratch, 0, self.agent.act(state), 0.0, pose)
        self.agent.observe(0.0, state)
        self.agent.end_episode(Outcome.TIMEOUT)
        self.agent.restore(snapshot)

    def record(self, episodes: Episodes) -> None:
        """For a job that keeps more than the outcomes."""

    def checkpoint(self) -> None:
        """For a job that can be resumed. Call it between episodes only."""

    def resume_from(self, outcomes: np.ndarray, source_outcomes: np.ndarray) -> None:
        """Count episodes as played that the agent has been restored to."""
        self.played, self.source_outcomes = len(outcomes), source_outcomes
        self._outcomes[: self.played] = outcomes
        self.in_source_task = isinstance(self.agent, AdaptiveAgent) and not self.agent.source

    def add(self, episodes: Episodes) -> None:
        if not self.agent.policy().is_finite:
            raise RunError(
                f"the weights diverged after episode {self.played}, and the last good ones are "
                "kept; start a new run with a lower learning rate or smaller rewards"
            )
        self.record(episodes)
        if self.in_source_task and isinstance(self.agent, AdaptiveAgent):
            self.source_outcomes = np.append(self.source_outcomes, episodes.outcomes)
            self.in_source_task = not self.agent.source
            if self._progress:
                self._progress.update(self.source_outcomes, None)
            return
        first, self.played = self.played, self.played + len(episodes.outcomes)
        self._outcomes[first : self.played] = episodes.outcomes
        if self._progress:
            self._progress.update(self.outcomes, self.config.episodes)

    def finish(self) -> None:
        """Called once, however the playing ends."""
        if self._progress:
            self._progress.close()

    def result(self) -> dict[str, Any]:
        """The finished job's figures."""
        return score(self.outcomes)

    def describe(self) -> list[str]:
        """The same, for a person."""
        return describe_score(self.result())


def _is_compiled(agent: Agent) -> TypeGuard[SarsaAgent | AdaptiveAgent]:
    return isinstance(agent.current if isinstance(agent, AdaptiveAgent) else agent, SarsaAgent)


def play(job: Job, simulator: Simulator | None = None) -> None:
    """Play a job to its end, in the fastest loop that fits. The default simulator is embedded."""
    loop: CompiledLoop | PythonLoop
    try:
        if not job.remaining:
            return
        if simulator is None and _is_compiled(job.agent):
            loop = CompiledLoop(job.config, job.agent, first_episode=job.all_played)
            loop.play(0)  # Compiles, while Ctrl-C still works.
        else:
            loop = PythonLoop(job.config, job.agent, simulator, first_episode=job.all_played)
        while job.remaining:
            # What an agent has learned from is always recorded, unless that means a long wait.
            with contextlib.nullcontext() if simulator else deferred_signals():
                episodes = loop.play(min(loop.chunk, job.longest_batch))
                with deferred_signals():
                    job.add(episodes)
    except KeyboardInterrupt:
        if not simulator:  # It came between two episodes.
            job.checkpoint()
        raise
    finally:
        with deferred_signals():
            job.finish()


def evaluation_config(policy: Policy, **flags: Any) -> RunConfig:
    """The task that the policy was trained for, changed by the flags that are not None."""
    return load_config(defaults=policy.task_settings(), **flags)


class EvaluationJob(Job):
    def __init__(self, config: RunConfig, policy: Policy, progress: Progress | None = None) -> None:
        super().__init__(config, greedy_agent(config, policy), progress)
