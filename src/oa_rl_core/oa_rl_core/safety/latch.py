"""What the gates of both tasks share: inputs that must be fresh, and a stop that holds."""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

from oa_rl_core.geometry import STILL, Velocity
from oa_rl_core.safety.freshness import AGENT, REPORT_DEADLINE, Freshness

_LONGEST_TICK = 0.3
_CLOCK_TOLERANCE = 0.1


class Stop(NamedTuple):
    cause: str
    is_collision: bool = False
    needs_start: bool = False  # Whether a navigator's gate waits for `start`, and not for a goal.


NOT_OBEYED = Stop("the robot does not move; are its motors off?")
SECONDS_TO_OBEY = 1.5
LEAST_MOVE = 0.01  # Metres or radians that the robot must move within that time.


class Latch(ABC):
    """`reporters` names the bumpers and the watchdog, which must be heard continually."""

    def __init__(self, deadlines: dict[str, float], reporters: list[str]) -> None:
        self.freshness = Freshness(deadlines | dict.fromkeys(reporters, REPORT_DEADLINE))
        self._faults: dict[str, Stop] = {}
        self._command, self._ticked_at = STILL, -math.inf
        self.stopped_by: Stop | None = Stop("not started")

    @abstractmethod
    def start(self, now: float) -> list[Stop]:
        """Undo a stop; or return why not."""

    @abstractmethod
    def propose(self, speed: float, turn_rate: float) -> None: ...

    @abstractmethod
    def tick(self, now: float) -> Velocity:
        """The command for the driver. Call it many times a decision."""

    @abstractmethod
    def clear_memory(self) -> bool:
        """Forget all but the newest scan, unless the robot is driving. Return whether it did."""

    def heard(self, name: str, stamp: float, age: float, now: float) -> bool:
        """Note a message that is `age` seconds old. Return whether its stamp is a new one."""
        ahead = None
        if age < -_CLOCK_TOLERANCE:
            ahead = Stop(f"{name} is stamped in the future: set the computers' clocks alike")
        self.set_fault(f"clock of {name}", ahead)
        return self.freshness.note(name, stamp, age, now, not self.stopped_by)

    def set_fault(self, name: str, fault: Stop | None) -> None:
        """A fault stops the robot at once, and forbids a start until it is cleared."""
        if fault:
            self._faults[name] = fault
            self.stop(fault)
        else:
            self._faults.pop(name, None)

    def objections(self, now: float) -> list[Stop]:
        """Every reason not to drive, whatever the command."""
        complaints = self.freshness.complaints(now, not self.stopped_by)
        return [*self._faults.values(), *map(Stop, complaints)]

    def stop(self, reason: Stop) -> None:
        """The first cause is the one that is kept."""
        self.stopped_by, self._command = self.stopped_by or reason, STILL

    def _release(self, now: float) -> None:
        self.stopped_by, self.freshness.taken_at[AGENT] = None, now

    def _stop_for_objections(self, now: float) -> None:
        elapsed, self._ticked_at = now - self._ticked_at, now
        if not self.stopped_by:
            if elapsed < 0:
                self.stop(Stop("the clock went back"))
            if elapsed > _LONGEST_TICK:
                self.stop(Stop(f"the gate itself stalled for {elapsed:.2f} s"))
            for objection in self.objections(now):
                self.stop(objection)
