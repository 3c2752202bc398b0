"""sectors, goal_strips, episode_status -> cmd_vel"""

from pathlib import Path

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import Image, LaserScan

from oa_rl_core.errors import InputError, RunError
from oa_rl_core.learning.policy import load_policy
from oa_rl_core.perception import fill_state
from oa_rl_core.runs.folder import RunFolder
from oa_rl_core.runs.progress import show_progress
from oa_rl_core.task.arena import AT_REST
from oa_rl_core.task.rules import Outcome
from oa_rl_core.training.episodes import blank_episodes, close_episode, note_pose, note_step
from oa_rl_core.training.evaluation import EvaluationJob
from oa_rl_core.training.job import Job
from oa_rl_core.training.run import TrainingJob
from oa_rl_nodes import topics
from oa_rl_nodes.messages import Status, command_message, read_status, read_strip
from oa_rl_nodes.shell import Shell, run_node


class ControlAgent(Shell):
    """Plays a job's episodes, and ends when they have been played."""

    def __init__(self) -> None:
        super().__init__("control_agent")
        self._prints_result = self.setting("prints_result", True, "Log the result at the end.")
        self._job = self._load_job()
        self._config = self._job.config
        self._record = blank_episodes(1, self._config.rules.max_steps)
        self._action = 0
        self._send = self.sender(topics.COMMAND)
        self.listen_together(
            [topics.SECTORS, topics.GOAL_STRIPS, topics.EPISODE_STATUS], self._decide
        )

    def close(self) -> None:
        self._job.finish()
        if self._job.played and self._prints_result:
            for line in self._job.describe():
                self._say(line)

    def _say(self, line: str) -> None:
        self.get_logger().info(line)

    def _load_job(self) -> Job:
        run = self.setting("run", "", "A prepared run's folder, to train in.")
        policy = self.setting("policy", "", "A policy file, to follow without learning.")
        if bool(run) == bool(policy):
            raise InputError("control_agent: set either the parameter run or the parameter policy")
        if run:
            return TrainingJob(RunFolder(Path(run)), show_progress(self._say))
        return EvaluationJob(self.run_config(), load_policy(policy), show_progress(self._say))

    def _decide(self, sectors: LaserScan, strips: Image, report: DiagnosticArray) -> None:
        status, agent = read_status(report), self._job.agent
        state = self._state(sectors, strips, status)
        if status.step == 0:
            self._record = blank_episodes(1, self._config.rules.max_steps)
            note_pose(self._record, 0, status.pose)
        else:
            agent.observe(status.reward, state)
            note_step(self._record, 0, self._action, status.reward, status.pose)
        if status.outcome == Outcome.RUNNING:
            self._action = agent.act(state)
            velocity = self._config.robot.velocity(*self._config.actions[self._action])
            self._send(command_message(report.header.stamp, *velocity))
        else:
            close_episode(self._record, 0, agent, status.outcome)
            self._job.add(self._record)
            self.is_done = not self._job.remaining

    def _state(self, sectors: LaserScan, strips: Image, status: Status) -> np.ndarray:
        perception = self._config.perception
        if (len(sectors.ranges), strips.width) != (perception.sectors, perception.strips):
            raise RunError(
                f"the policy needs {perception.sectors} sectors and {perception.strips} strips; "
                f"got {len(sectors.ranges)} and {strips.width}"
            )
        state = np.empty(perception.state_size, np.float32)
        powers = self._config.actions[self._action] if status.step else AT_REST
        ranges = np.asarray(sectors.ranges, np.float32)
        fill_state(state, ranges, perception.max_range, read_strip(strips), powers)
        return state


def main() -> None:
    run_node(ControlAgent)


if __name__ == "__main__":
    main()
