"""What every simulator offers: lock-stepped motion and raw sensor readings."""

import math
import os
import time
from typing import NamedTuple, Protocol

import numpy as np
from pydantic import Field

from oa_rl_core.arrays import Doubles, Pixels, Singles
from oa_rl_core.config.settings import Settings
from oa_rl_core.errors import InputError
from oa_rl_core.geometry import Pose, Velocity

NO_IMAGE = np.zeros((0, 0, 3), np.uint8)
NOBODY = np.zeros((0, 3))


class Readings(NamedTuple):
    """The sensors at the end of one decision."""

    pose: Pose
    bumped: bool
    ranges: Singles  # Right to left, as in a LaserScan.
    image: Pixels  # RGB. It is empty in the navigate task.
    velocity: Velocity = (0.0, 0.0)
    moving: Doubles = NOBODY  # The x, y and radius of each moving obstacle.


class Episode(NamedTuple):
    """Fixes what a simulator samples: the world, the robot's variation and the laser's noise."""

    seed: int
    number: int  # From 0.


class View(Settings):
    """How a simulation is shown. It never changes a result."""

    gui: bool = False
    rviz: bool = False
    record: bool = False
    speed: float = Field(0.0, ge=0, description="1 is real time; 0 is unthrottled.")

    def seconds_for(self, simulated_seconds: float) -> float:
        """The least time that so much simulation takes at this speed."""
        return simulated_seconds / self.speed if self.speed else 0.0


def has_display() -> bool:
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


class Simulator(Protocol):
    def reset(self, pose: Pose, episode: Episode | None = None) -> Readings:
        """Put the robot at rest at `pose`, by default in the same world. Takes one decision."""

    def step(self, speed: float, turn_rate: float) -> Readings:
        """Hold a velocity, in m/s and rad/s, for one decision. A bump lasts until a reset."""

    def switch_off_gate_rule(self) -> None:
        """From now on only a contact is a bump, and not a command that the gate would stop."""

    def close(self) -> None: ...


def check_velocity(speed: float, turn_rate: float) -> None:
    if not (math.isfinite(speed) and math.isfinite(turn_rate)):
        raise InputError(f"a velocity must be finite; got {speed} m/s and {turn_rate} rad/s")


_MAX_CATCH_UP = 0.25  # Seconds. After a longer pause, go on from now and do not race.


class Pacer:
    def __init__(self, speed: float) -> None:
        self._speed = speed
        self._due = 0.0

    def wait(self, simulated_seconds: float) -> None:
        """Return when that much more simulated time is due; at once if the speed is 0."""
        if not self._speed:
            return
        now = time.monotonic()
        if self._due < now - _MAX_CATCH_UP:
            self._due = now
        self._due += simulated_seconds / self._speed
        time.sleep(max(0.0, self._due - now))
