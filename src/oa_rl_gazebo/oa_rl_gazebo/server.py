"""Gazebo's server and window. A thread steps the server, so that a stall can be reported."""

import contextlib
import faulthandler
import os
import queue
import shutil
import signal
import subprocess
import threading
import uuid
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any, ClassVar

from oa_rl_core.errors import InputError, RunError
from oa_rl_core.signals import deferred_signals
from oa_rl_core.simulation.interface import has_display
from oa_rl_gazebo.bindings import Bindings

PATIENCE = 60.0  # Seconds to wait for a step, a sensor or the shutdown.
_STANDARD_ERROR = 2


class Server:
    _is_open: ClassVar[bool] = False

    def __init__(self, gz: Bindings, world: Path, before_step: Callable[[Any, Any], None]) -> None:
        if Server._is_open:
            raise RunError("a process can run one Gazebo at a time; close the other first")
        # Two servers in one partition would read each other's sensors.
        os.environ["GZ_PARTITION"] = f"oa_rl_{uuid.uuid4().hex}"
        os.environ["GZ_IP"] = "127.0.0.1"
        with deferred_signals():  # The server installs handlers of its own.
            self._fixture = gz.sim.TestFixture(str(world))
            self._fixture.on_pre_update(before_step)
            self._fixture.finalize()
        Server._is_open = True
        self._has_stalled = False
        self._running: Future[bool] = Future()
        self._running.set_result(True)
        self._requests: queue.SimpleQueue[tuple[int, Future[bool]] | None] = queue.SimpleQueue()
        # Not an executor's thread, for which Python would wait as it exits.
        self._thread = threading.Thread(target=self._serve, name="gazebo", daemon=True)
        self._thread.start()

    def run(self, physics_steps: int, patience: float) -> None:
        if not self.settle():
            raise RunError("Gazebo has stalled")
        if self._fixture is None:
            raise RunError("this Gazebo has been closed")
        with deferred_signals():
            self._running = Future()
            self._requests.put((physics_steps, self._running))
        if not self.settle(patience):
            raise RunError(f"Gazebo has not finished a step in {patience:.0f} s")
        if not self._running.result():
            raise RunError("Gazebo stopped")

    def settle(self, patience: float = PATIENCE) -> bool:
        """Wait for a step that is under way, as after an interrupt. False if it has stalled."""
        self._has_stalled = self._has_stalled or not wait([self._running], patience).done
        return not self._has_stalled

    def close(self) -> None:
        """A stalled server cannot be shut down, and ends with the process."""
        if self._fixture is not None and self.settle():
            self._requests.put(None)
            self._thread.join()
            self._shut_gazebo_down()
            Server._is_open = False

    def _serve(self) -> None:
        for physics_steps, outcome in iter(self._requests.get, None):
            try:
                outcome.set_result(self._fixture.server().run(True, physics_steps, False))
            except Exception as error:
                outcome.set_exception(error)

    def _shut_gazebo_down(self) -> None:
        # It holds the GIL meanwhile, so only a timer outside of Python could end a hang.
        faulthandler.dump_traceback_later(PATIENCE, exit=True, file=_STANDARD_ERROR)
        self._fixture = None
        faulthandler.cancel_dump_traceback_later()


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
