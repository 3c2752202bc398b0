"""What the gate and a navigator tell each other and the operator, as diagnostic messages."""

from typing import NamedTuple

from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from std_msgs.msg import Header

from oa_rl_core.safety.latch import Stop

RUNNING, ARRIVED, FAILED, CANCELLED, FAULT = "running", "arrived", "failed", "cancelled", "fault"
REFUSED = "refused"  # The first word of the reason of a goal that never started.


class GateStatus(NamedTuple):
    started_at: int  # In nanoseconds: the last start, or the last goal that it was asked to start.
    stop: Stop | None
    refusal: str = ""  # Why a goal would not start the robot.
    cleared_at: int = 0  # The last call of `clear_memory`.


class GoalStatus(NamedTuple):
    began_at: int  # In nanoseconds. It tells one goal from another.
    state: str
    reason: str = ""  # Why it has ended, or why the robot is waiting.


def report(stamp: Time, name: str, level: bytes, message: str, **values: object) -> DiagnosticArray:
    pairs = [KeyValue(key=key, value=str(value)) for key, value in values.items()]
    entry = DiagnosticStatus(name=name, level=level, message=message, values=pairs)
    return DiagnosticArray(header=Header(stamp=stamp), status=[entry])


def _values(message: DiagnosticArray) -> dict[str, str]:
    return {pair.key: pair.value for pair in message.status[0].values}


def gate_message(stamp: Time, status: GateStatus) -> DiagnosticArray:
    values, stop = status._asdict(), status.stop
    level = DiagnosticStatus.WARN if values.pop("stop") else DiagnosticStatus.OK
    level = DiagnosticStatus.ERROR if stop and stop.is_collision else level
    values["needs_start"] = bool(stop and stop.needs_start)
    return report(stamp, "safety_gate", level, stop.cause if stop else "driving", **values)


def read_gate_status(message: DiagnosticArray) -> GateStatus:
    (entry,), values = message.status, _values(message)
    flags = entry.level == DiagnosticStatus.ERROR, values["needs_start"] == "True"
    stop = None if entry.level == DiagnosticStatus.OK else Stop(entry.message, *flags)
    return GateStatus(int(values["started_at"]), stop, values["refusal"], int(values["cleared_at"]))


def goal_message(stamp: Time, status: GoalStatus) -> DiagnosticArray:
    level = DiagnosticStatus.WARN if status.state in (FAILED, FAULT) else DiagnosticStatus.OK
    return report(
        stamp, "goal", level, status.state, began_at=status.began_at, reason=status.reason
    )


def read_goal_status(message: DiagnosticArray) -> GoalStatus:
    values = _values(message)
    return GoalStatus(int(values["began_at"]), message.status[0].message, values["reason"])
