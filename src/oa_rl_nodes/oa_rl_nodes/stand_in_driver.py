"""A simulator that runs free, in real time, behind a driver preset's topics. For rehearsals.

next_episode and the driver's command topic -> its sensors' topics, and the truth
"""

import math
import queue
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from nav_msgs.msg import Odometry
from rclpy.qos import QoSProfile
from sensor_msgs.msg import Range
from std_msgs.msg import Header, UInt32

from oa_rl_core.config.driver import Bumper
from oa_rl_core.config.run import RunConfig
from oa_rl_core.config.world import World
from oa_rl_core.errors import InputError, RunError
from oa_rl_core.geometry import STILL, Pose
from oa_rl_core.simulation.interface import Episode, Readings, Simulator, View
from oa_rl_core.worlds.sampler import UNTIL_IT_FITS, EpisodeSampler, build_sampler, sample_episode
from oa_rl_nodes import messages, topics
from oa_rl_nodes.base_node import NEWEST_ONLY, BaseNode
from oa_rl_nodes.driver_link import bumper_topic, command_topic, message_type, read_command
from oa_rl_nodes.topics import Kind, Topic

NEXT_EPISODE = Topic("next_episode", UInt32, Kind.EVENT)  # Its number, from 0.
TRUE_EPISODE = Topic("true_episode", UInt32, Kind.EVENT)
TRUE_POSE = Topic("true_pose", Odometry, Kind.EVENT)
TRUE_CONTACT = Topic("true_contact", Range, Kind.EVENT)

ODOMETRY_FRAME, SCAN_FRAME = "odom", "laser_frame"
OpenSimulator = Callable[[RunConfig, View], Simulator]

_CYCLE = 0.1  # Seconds, as in ARIA.
_IMAGE_NOISE = 8  # Grey levels either way.


def sample_start(world: World, sampler: EpisodeSampler, episode: int) -> Pose:
    """The start that an evaluation has, except that a fixed world's starts are taken in turn."""
    start = sample_episode(sampler, episode, UNTIL_IT_FITS)
    if world.is_sampled:
        return start
    return Pose(*world.starts[episode % len(world.starts)], start.heading)


def _bumper_state(bumper: Bumper, kind: Any, header: Header, is_pressed: bool) -> Any:
    message, types = kind(), kind.get_fields_and_field_types()
    if "header" in types:
        message.header = header
    for field in bumper.fields:
        if bumper.hazards:
            hazard = message_type(types[field].removeprefix("sequence<").removesuffix(">"))
            setattr(message, field, [hazard(type=min(bumper.hazards))] * is_pressed)
        elif types[field].startswith("sequence"):
            setattr(message, field, [is_pressed] * 5)
        else:
            setattr(message, field, is_pressed)
    return message


class StandInDriver(BaseNode, ABC):
    """A subclass adds its own sensors, and then calls `run`."""

    def __init__(self) -> None:
        super().__init__("stand_in_driver")
        self.config, driver = self.run_config(), self.driver()
        if not driver:
            raise InputError("stand_in_driver: set the parameter driver")
        self.preset = driver
        self._timeout = math.inf if driver.needs_watchdog else driver.command_timeout.seconds or 0.5
        if parameter := driver.command_timeout.parameter_ms:
            self.declare_parameter(parameter, round(1000 * self._timeout))
        self.declare_parameter("frozen", "")  # A topic that repeats its last message, for tests.
        self.declare_parameter("silent", "")  # A topic that sends nothing, for tests.
        self._command, self._commanded_at = STILL, -math.inf
        self._resets: queue.SimpleQueue[tuple[Pose, int]] = queue.SimpleQueue()
        self._last: dict[str, Any] = {}
        self.random = np.random.default_rng(self.config.seed)
        self.sensors: dict[str, Any] = {}
        for topic in (topics.SCAN, topics.ODOMETRY, *map(bumper_topic, driver.bumpers)):
            self.add_sensor(topic)
        self._was_bumped = False
        self._send_pose, self._send_contact = self.sender(TRUE_POSE), self.sender(TRUE_CONTACT)
        self._send_episode = self.sender(TRUE_EPISODE)

    @abstractmethod
    def sense(self, readings: Readings, stamp: Time, is_reset: bool) -> dict[str, Any]:
        """The messages that are due, by their topics."""

    def add_sensor(self, topic: Topic, qos: QoSProfile = NEWEST_ONLY) -> None:
        self.sensors[topic.name] = self.create_publisher(topic.message_type, topic.name, qos)

    def run(self, open_simulator: OpenSimulator, cycle: float) -> None:
        config = self.config
        view = View(gui=self.setting("gui", False, "Open Gazebo's window."), speed=1)
        self._simulator = open_simulator(config.with_period(cycle), view)
        self._simulator.switch_off_gate_rule()  # The real gate is under test.
        self._world, self._sampler = config.world, build_sampler(config, config.seed)
        if config.world.is_sampled:
            self._begin(0)
        else:
            self._resets.put((Pose(*config.world.starts[0], 0.0), 0))
        self.listen(command_topic(self.preset)._replace(kind=Kind.EVENT), self._obey)
        self.listen(NEXT_EPISODE, lambda number: self._begin(number.data))
        self._running = threading.Thread(target=self._run_free)
        self._running.start()

    def close(self) -> None:
        self.is_done = True
        self._running.join()
        self._simulator.close()

    def check_patience(self) -> None:
        if not self._running.is_alive():
            raise RunError("the simulator stopped")

    def _begin(self, episode: int) -> None:
        self._resets.put((sample_start(self._world, self._sampler, episode), episode))

    def _obey(self, message: Any) -> None:
        self._command, self._commanded_at = read_command(message), time.monotonic()

    def _run_free(self) -> None:
        self._reset(*self._resets.get())
        self._simulator.step(*STILL)  # It compiles now, before anything relies on its readings.
        while not self.is_done:
            if self._resets.empty():
                timed_out = time.monotonic() - self._commanded_at > self._timeout
                self._publish(self._simulator.step(*(STILL if timed_out else self._command)))
            else:
                self._reset(*self._resets.get())

    def _reset(self, start: Pose, episode: int) -> None:
        self._publish(self._simulator.reset(start, Episode(self.config.seed, episode)), True)
        self._send_episode(UInt32(data=episode))

    def _publish(self, readings: Readings, is_reset: bool = False) -> None:
        stamp = self.stamp()
        due = self.sense(readings, stamp, is_reset)
        for bumper in self.preset.bumpers:
            if bumper.continual or readings.bumped != self._was_bumped:
                kind = self.sensors[bumper.topic].msg_type
                due[bumper.topic] = _bumper_state(
                    bumper, kind, Header(stamp=stamp), readings.bumped
                )
        self._was_bumped = readings.bumped
        frozen, silent = (self.get_parameter(name).value for name in ("frozen", "silent"))
        self._last |= {name: message for name, message in due.items() if name != frozen}
        for name in filter(self._last.__contains__, due):
            if name != silent:
                self.sensors[name].publish(self._last[name])
        header = Header(stamp=stamp, frame_id=messages.MAP_FRAME)
        self._send_contact(messages.bumper_message(header, readings.bumped))
        self._send_pose(messages.odometry_message(header, readings.pose, readings.velocity))


class CameraStandIn(StandInDriver):
    """For the thesis task."""

    def __init__(self, open_simulator: OpenSimulator) -> None:
        super().__init__()
        self.add_sensor(topics.IMAGE)
        self.run(open_simulator, _CYCLE)

    def sense(self, readings: Readings, stamp: Time, is_reset: bool) -> dict[str, Any]:
        def header(frame: str) -> Header:
            return Header(stamp=stamp, frame_id=frame)

        shape, laser = readings.image.shape, self.config.robot.laser
        noise = self.random.integers(-_IMAGE_NOISE, _IMAGE_NOISE + 1, shape, np.int16)
        image = (readings.image + noise).clip(0, 255).astype(np.uint8)
        return {
            topics.SCAN.name: messages.laser_message(header(SCAN_FRAME), readings.ranges, laser),
            topics.IMAGE.name: messages.image_message(header(messages.CAMERA_FRAME), image),
            topics.ODOMETRY.name: messages.odometry_message(header(ODOMETRY_FRAME), readings.pose),
        }
