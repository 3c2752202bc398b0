"""A real Gazebo that stalls, and one that is interrupted."""

import signal
import sys

import pytest
from support import OA_RL, episodes_written, run, running, wait_until

from oa_rl_core.learning.policy import load_policy

pytestmark = pytest.mark.gazebo

# The server's own thread never comes back from a physics step of the third episode.
STALLING = """
import sys, threading
from oa_rl.cli import main
from oa_rl_gazebo import simulator

class Stalling(simulator.GazeboSimulator):
    resets = 0

    def reset(self, *arguments):
        self.resets += 1
        if self.resets == 3:
            self._patience = 1.0
        return super().reset(*arguments)

    def _before_physics_step(self, info, ecm):
        if self.resets == 3:
            threading.Event().wait()
        super()._before_physics_step(info, ecm)

simulator.GazeboSimulator = Stalling
sys.exit(main(sys.argv[1:]))
"""


def test_a_stalled_step_is_named_and_the_run_is_kept(tmp_path):
    done = run([sys.executable, "-c", STALLING, "train", "--sim", "gazebo", "--out", tmp_path])
    assert done.returncode == 1
    assert done.stderr.endswith("error: Gazebo has not finished a step in 1 s\n")
    assert load_policy(tmp_path).episodes == episodes_written(tmp_path) == 2
    assert (tmp_path / "report.html").exists()


def test_ctrl_c_within_a_step_leaves_a_run_that_goes_on(tmp_path):
    with running([*OA_RL, "train", "--sim", "gazebo", "--episodes", 6, "--out", tmp_path]) as first:
        wait_until(lambda: episodes_written(tmp_path) > 1)
        first.send_signal(signal.SIGINT)
        _, err = first.communicate(timeout=60)
    assert first.returncode == 130
    assert "Traceback" not in err
    assert (tmp_path / "report.html").exists()
    assert run([*OA_RL, "resume", tmp_path]).returncode == 0
    assert episodes_written(tmp_path) == 6
