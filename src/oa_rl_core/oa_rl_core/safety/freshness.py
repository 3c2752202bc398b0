"""How old each of the gate's inputs is, and whether that is too old."""

import collections
import statistics

AGENT, CAMERA, ODOMETRY, SCAN, SECTORS = "agent", "camera", "odometry", "scan", "sectors"
# Seconds for which each input stays good. A slow laser's scan and sectors get longer.
DEADLINES = {SCAN: 0.3, SECTORS: 0.3, CAMERA: 0.5, ODOMETRY: 0.5, AGENT: 0.75}
WATCHDOG = "watchdog"
REPORT_DEADLINE = 0.5  # For a bumper or a watchdog.
LONGEST_SCAN_PERIOD = 0.25

_USUAL_SCAN_PERIOD = 0.1  # Until it has been measured.
_USUAL_LATENCY = 0.1
_LARGEST_CAMERA_OFFSET = 1.0  # usb_cam's stamps are early by a constant, set as it starts.
_SAMPLES = 9


def scan_deadline(period: float) -> float:
    """A scan that is stamped as its sweep starts is two periods old before the next arrives."""
    return max(DEADLINES[SCAN], 2 * period + _USUAL_LATENCY)


class Freshness:
    """All times are in seconds on the gate's own clock."""

    def __init__(self, deadlines: dict[str, float]) -> None:
        self.deadlines = deadlines
        self.taken_at: dict[str, float] = {}
        self.scan_period = _USUAL_SCAN_PERIOD
        self.sweep = 0.0, 0.0  # When the newest scan's sweep began and ended.
        self._stamps: dict[str, float] = {}
        self._scan_intervals: collections.deque[float] = collections.deque(maxlen=_SAMPLES)
        self._camera_ages: collections.deque[float] = collections.deque(maxlen=_SAMPLES)
        self._camera_offset = 0.0

    @property
    def knows_scan_period(self) -> bool:
        return len(self._scan_intervals) == _SAMPLES

    def note(self, name: str, stamp: float, age: float, now: float, is_driving: bool) -> bool:
        """Return whether a message that is `age` seconds old is new. A repeated stamp is not."""
        if stamp == self._stamps.get(name):
            return False
        if name == CAMERA:
            age -= self._measure_camera_offset(age, is_driving)
        taken_at = now - max(age, 0.0)
        if name == SCAN:
            self._time_sweep(taken_at, now)
        self._stamps[name], self.taken_at[name] = stamp, taken_at
        return True

    def complaints(self, now: float, is_driving: bool) -> list[str]:
        found = []
        for name, deadline in self.deadlines.items():
            if name == AGENT and not is_driving:
                continue
            if name not in self.taken_at:
                found.append(f"nothing from {name}")
            elif (age := now - self.taken_at[name]) > deadline:
                found.append(f"{name} is stale: {age:.2f} s old, over {deadline:.2g} s")
        return found

    def _time_sweep(self, taken_at: float, now: float) -> None:
        # The period is measured, because some drivers leave a scan's scan_time at 0.
        if taken_at > self.taken_at.get(SCAN, taken_at):
            self._scan_intervals.append(taken_at - self.taken_at[SCAN])
            self.scan_period = min(statistics.median_low(self._scan_intervals), LONGEST_SCAN_PERIOD)
            for name in self.deadlines.keys() & {SCAN, SECTORS}:
                self.deadlines[name] = scan_deadline(self.scan_period)
        # Some drivers stamp a sweep's end. It still began a period before it arrived.
        began = min(taken_at, now - self.scan_period)
        self.sweep = began, began + self.scan_period

    def _measure_camera_offset(self, age: float, is_driving: bool) -> float:
        """The offset never grows while driving, so a camera that falls behind still goes stale."""
        self._camera_ages.append(age)
        limit = self._camera_offset if is_driving else _LARGEST_CAMERA_OFFSET
        self._camera_offset = max(0.0, min(min(self._camera_ages) - _USUAL_LATENCY, limit))
        return self._camera_offset
