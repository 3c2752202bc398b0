"""sectors, goal_strips, episode_status -> cmd_vel in simulation, or proposed_cmd_vel on a robot"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import Image, LaserScan
from std_msgs.msg import Float32MultiArray, String

from oa_rl_core.arrays import Singles
from oa_rl_core.errors import InputError, RunError
from oa_rl_core.learning.loops import AgentController
from oa_rl_core.learning.policy import load_policy
from oa_rl_core.perception.state import build_state
from oa_rl_core.runs.folder import RunFolder
from oa_rl_core.runs.progress import show_progress
from oa_rl_core.task.controller import Command, Step
from oa_rl_core.task.episodes import empty_episodes, record
from oa_rl_core.task.rules import Outcome
from oa_rl_core.training.job import EvaluationJob, Job
from oa_rl_core.training.recording import TrainingJob
from oa_rl_nodes import topics
from oa_rl_nodes.base_node import BaseNode, run_node
from oa_rl_nodes.messages import command_message, read_status, read_strip

_READINGS = [topics.SECTORS, topics.GOAL_STRIPS]


class ControlAgent(BaseNode):
    """Plays a job's episodes, one decision for each status, and ends when they have been played."""

    def __init__(self) -> None:
        super().__init__("control_agent")
        self._prints_result = self.setting("prints_result", True, "Log the result at the end.")
        self._job = self._load_job()
        self._config, self.is_done = self._job.config, not self._job.remaining
        self._record = empty_episodes(1, self._config.rules.max_steps)
        self._controller, self._command = AgentController(self._config, self._job.agent), Command()
        self._expected: tuple[int, int] | None = None  # The episode and step that come next.
        self._newest: dict[str, Any] = {}
        self._values = self.publisher_of(topics.Q_VALUES)
        self._reasons = self.publisher_of(topics.REASON)
        self._send: Callable[[Any], None] | None = None
        if self.lockstep:
            self._send = self.sender(topics.COMMAND)
            self.listen_together([*_READINGS, topics.EPISODE_STATUS], self.decide)
            return
        self._job.warm_up()
        self.listen(topics.EPISODE_STATUS, self._decide_on_newest)
        for topic in _READINGS:
            self.listen(topic, functools.partial(self.note_reading, topic.name))

    def close(self) -> None:
        self._job.finish()
        if self._job.played and self._prints_result:
            for line in self._job.describe():
                self.say(line)

    def _load_job(self) -> Job:
        run = self.setting("run", "", "A prepared run's folder, to train in.")
        policy = self.setting("policy", "", "A policy file, to follow without learning.")
        if bool(run) == bool(policy):
            raise InputError("control_agent: set either the parameter run or the parameter policy")
        progress = show_progress(self.say) if self.lockstep else None
        if run:
            return TrainingJob(RunFolder(run), progress)
        return EvaluationJob(self.run_config(), load_policy(policy), progress)

    def note_reading(self, name: str, message: Any) -> None:
        self._newest[name] = message
        if not self._send and len(self._newest) == len(_READINGS):
            # Only the gate speaks to a driver; and it allows a start once it sees this publisher.
            self._send = self.sender(topics.PROPOSED_COMMAND)

    def _decide_on_newest(self, report: DiagnosticArray) -> None:
        if len(self._newest) == len(_READINGS):
            sectors, strips = (self._newest[topic.name] for topic in _READINGS)
            self.decide(sectors, strips, report)

    def decide(self, sectors: LaserScan, strips: Image, report: DiagnosticArray) -> None:
        status, agent = read_status(report), self._job.agent
        follows_on = (status.episode, status.step) == self._expected
        self._expected = None
        if status.outcome == Outcome.STOPPED or (status.step and not follows_on):
            return  # The episode is abandoned when the next one begins.
        command = self._command if status.step else None
        state = self._state(sectors, strips, command)
        step = Step(state, status.pose, status.reward, status.outcome, command)
        if command:
            self._controller.observe(step)
        elif status.outcome == Outcome.RUNNING:
            self._record = empty_episodes(1, self._config.rules.max_steps)
            self._controller.begin_episode(status.episode - 1, step)
        else:
            return
        record(self._record, 0, step)
        if status.outcome == Outcome.RUNNING:
            self._act(state, report)
            self._expected = status.episode, status.step + 1
        else:
            self._record.by_source[0] = agent.follows_source
            self._controller.end_episode(status.outcome)
            self._job.add(self._record)
            self.is_done = not self._job.remaining

    def _act(self, state: Singles, report: DiagnosticArray) -> None:
        agent = self._job.agent
        # This comes first, or an agent that remembers states would see this one twice.
        values = agent.values(state) if self._values.get_subscription_count() else None
        self._command = command = self._controller.command(state)
        assert self._send
        self._send(command_message(report.header.stamp, command.speed, command.turn_rate))
        if values is not None:
            self._values.publish(Float32MultiArray(data=values.tolist()))
        if self._reasons.get_subscription_count() and (reason := agent.reason(state)):
            self._reasons.publish(String(data=reason))

    def _state(self, sectors: LaserScan, strips: Image, command: Command | None) -> Singles:
        perception = self._config.perception
        if (len(sectors.ranges), strips.width) != (perception.sectors, perception.strips):
            raise RunError(
                f"the policy needs {perception.sectors} sectors and {perception.strips} strips; "
                f"got {len(sectors.ranges)} and {strips.width}"
            )
        ranges, powers = np.asarray(sectors.ranges, np.float32), (command or Command()).powers
        return build_state(perception, ranges, read_strip(strips), powers)


def main() -> None:
    run_node(ControlAgent)


if __name__ == "__main__":
    main()
