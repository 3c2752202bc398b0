"""Listen to a robot, send no command, and say what would keep a navigator from starting."""

import collections
import math
import statistics
import time
from typing import Any

from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import LaserScan

from oa_rl_core.config.driver import Bumper, Driver, LaserMounting
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.errors import InputError
from oa_rl_core.navigation.gate import NavigatorGate
from oa_rl_core.navigation.warm_up import warm_up_gate
from oa_rl_core.perception.mounting import mounted
from oa_rl_core.perception.scan_survey import survey_scans
from oa_rl_nodes import topics
from oa_rl_nodes.base_node import BaseNode
from oa_rl_nodes.driver_link import DriverCheck, bumper_topic
from oa_rl_nodes.frames import Frames
from oa_rl_nodes.gate_inputs import NavigationInputs, StopInputs
from oa_rl_nodes.topics import Topic

_TWISTS = {"geometry_msgs/msg/Twist": False, "geometry_msgs/msg/TwistStamped": True}
_SCAN_TYPE, _ODOMETRY_TYPE = "sensor_msgs/msg/LaserScan", "nav_msgs/msg/Odometry"
_KEPT_SCANS = 20


class _Log:
    """One topic's arrivals."""

    def __init__(self, node: BaseNode, topic: Topic) -> None:
        self._node, self.name = node, node.resolve_topic_name(topic.name)
        self._times: list[float] = []
        self._ages: list[float] = []
        self.newest: collections.deque[Any] = collections.deque(maxlen=_KEPT_SCANS)
        node.create_subscription(
            topic.message_type, topic.name, self._note, qos_profile_sensor_data
        )

    def _note(self, message: Any) -> None:
        self._times.append(time.monotonic())
        self.newest.append(message)
        if hasattr(message, "header"):
            self._ages.append(self._node.age_of(message))

    def summary(self) -> dict[str, Any]:
        times, last = self._times, self.newest[-1] if self.newest else None
        frames = (
            getattr(getattr(last, "header", None), "frame_id", ""),
            getattr(last, "child_frame_id", ""),
        )
        found = {
            "messages": len(times),
            "rate": round((len(times) - 1) / (times[-1] - times[0]), 1) if len(times) > 1 else None,
            "age": round(statistics.median(self._ages), 3) if self._ages else None,
            "frames": list(filter(None, frames)),
            "encoding": getattr(last, "encoding", None),
        }
        return {"topic": self.name} | found


class Doctor(BaseNode):
    """Let it discover the graph, call `begin`, let it listen, and then call `findings`."""

    def __init__(self, task: TaskConfig, driver: Driver) -> None:
        super().__init__("doctor")
        self._task, self._driver = task, driver
        self._changes: dict[str, Any] = {}
        self._blockers: list[str] = []
        warm_up_gate(task)

    def say(self, line: str) -> None:
        """What the gate's inputs would log is in the findings."""

    def has_found_sensors(self) -> bool:
        return all(map(self._published, (_SCAN_TYPE, _ODOMETRY_TYPE)))

    def begin(self) -> None:
        given = self._driver
        scan = self._find(given.laser.topic, _SCAN_TYPE)
        odometry = self._find(given.odometry, _ODOMETRY_TYPE)
        image = self._find(given.camera.topic, "sensor_msgs/msg/Image", is_needed=False)
        self._changes = {
            "command": self._find_command(),
            "odometry": odometry,
            "tf": self._find_tf(),
            "laser": {"topic": scan},
            "camera": {"topic": image},
        }
        # The other checks go on with the topics that were found.
        driver = given.with_changes(command=self._changes["command"], tf=self._changes["tf"])
        bumpers = list(filter(self._is_installed, given.bumpers))
        reporters = [bumper.topic for bumper in bumpers if bumper.continual]
        self._gate = NavigatorGate(self._task, reporters, driver.laser)
        self._inputs = NavigationInputs(self, self._gate, self._task.robot, driver)
        self._inputs.listen(scan, odometry)
        StopInputs(self, self._gate, driver.with_changes(bumpers=bumpers))
        self._check, self._frames = (
            DriverCheck(self, driver),
            Frames(self, self._task.robot, driver, True),
        )
        heard = [Topic(scan, LaserScan), Topic(odometry, Odometry), *map(bumper_topic, bumpers)]
        if self.count_publishers(self.resolve_topic_name(image)):
            heard.append(topics.IMAGE._replace(name=image))
        self._logs = [_Log(self, topic) for topic in heard]
        self.listen(Topic(odometry, Odometry), self._frames.note_odometry)

    def findings(self) -> dict[str, Any]:
        objections = [stop.cause for stop in self._gate.objections(self.now())]
        blockers = [*self._blockers, self._check.objection(math.inf), *objections]
        blockers.append(self._frames.localisation_fault())
        given_tf, found_tf = self._driver.tf, self._changes["tf"]
        if self._inputs.source == "TF" and found_tf != given_tf:  # The gate would not hear it.
            blockers.append(_published_elsewhere(given_tf, found_tf))
        scans, laser = self._logs[0].newest, {}
        if scans:
            laser = survey_scans([mounted(scan, LaserMounting()) for scan in scans])
            self._changes["laser"]["no_return"] = laser["no_return"] or self._driver.laser.no_return
        if mounting := self._inputs.mounting:
            x, y = mounting.position_on(self._task.robot)
            laser["mounting"] = {"x": x, "y": y, "yaw": round(mounting.yaw, 1)}
            laser["mounting"] |= {"upside_down": mounting.upside_down, "from": self._inputs.source}
        return {
            "topics": [log.summary() for log in self._logs],
            "laser": laser,
            "has_map": bool(self.count_publishers(topics.MAP.name)),
            "has_keep_out": bool(self.count_publishers(topics.KEEP_OUT.name)),
            "is_localised": self._frames.localisation() is not None,
            "needs_watchdog": self._driver.needs_watchdog,
            "blockers": list(filter(None, blockers)),
            "changes": _differences(self._changes, self._driver.model_dump()),
        }

    def _published(self, kind: str) -> list[str]:
        """The topics of that type in this namespace, the shortest first."""
        ends = self.get_publishers_info_by_topic
        prefix = self.get_namespace().rstrip("/") + "/"
        names = (name for name, _ in self.get_topic_names_and_types() if name.startswith(prefix))
        found = (name for name in names if any(end.topic_type == kind for end in ends(name)))
        return sorted((name.removeprefix(prefix) for name in found), key=len)

    def _find(self, given: str, kind: str, is_needed: bool = True) -> str:
        others = self._published(kind)
        others.sort(key=lambda name: given.rpartition("/")[2] not in name)  # The most alike first.
        if self.count_publishers(self.resolve_topic_name(given)) or not others:
            return given
        if is_needed:
            self._blockers.append(_published_elsewhere(given, others[0]))
        return others[0]

    def _find_tf(self) -> str:
        """Not every robot in a namespace takes TF's topics into it."""
        for name in (self._driver.tf, "/tf"):
            both = map(self.resolve_topic_name, (name, f"{name}_static"))
            if any(map(self.count_publishers, both)):
                return name
        return self._driver.tf

    def _find_command(self) -> dict[str, Any]:
        given, ends = self._driver.command, self.get_subscriptions_info_by_topic
        for name in (given.topic, "cmd_vel"):
            kinds = {end.topic_type for end in ends(self.resolve_topic_name(name))} & _TWISTS.keys()
            if options := [given.with_changes(topic=name, stamped=_TWISTS[kind]) for kind in kinds]:
                if given not in options:
                    self._blockers.append(
                        "no driver takes this preset's commands; see the one below"
                    )
                return (given if given in options else options[0]).model_dump()
        return given.model_dump()

    def _is_installed(self, bumper: Bumper) -> bool:
        try:
            return bool(bumper_topic(bumper))
        except InputError as error:
            self._blockers.append(str(error))
            return False


def _published_elsewhere(given: str, found: str) -> str:
    return f"nothing publishes {given}; the preset below has {found}"


def _differences(found: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    changed = {
        key: _differences(value, given[key]) if isinstance(value, dict) else value
        for key, value in found.items()
        if value != given[key]
    }
    return {key: value for key, value in changed.items() if value != {}}
