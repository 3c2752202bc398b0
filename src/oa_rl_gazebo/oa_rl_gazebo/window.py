"""Gazebo's own window, attached to the server in this process."""

import contextlib
import os
import shutil
import signal
import subprocess

from oa_rl_core.errors import InputError
from oa_rl_core.simulation.interface import has_display


def check_window_can_open() -> None:
    if not has_display():
        raise InputError("gui: there is no display (DISPLAY is not set); turn gui off")
    if not shutil.which("gz"):
        raise InputError("gui: the `gz` command is not on the PATH; activate Gazebo's environment")


class Window:
    """Closing the window does not stop the simulation."""

    def __init__(self) -> None:
        # `gz` starts the window as a child of its own, so both get a process group to end.
        self._process = subprocess.Popen(["gz", "sim", "-g"], process_group=0)

    def close(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
