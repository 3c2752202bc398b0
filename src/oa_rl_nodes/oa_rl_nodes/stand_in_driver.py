"""A simulator that runs free, in real time, behind a driver preset's topics. For rehearsals.

next_episode and the driver's command topic -> its sensors' topics, and the truth
"""

import math
import queue
import threading
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Range
from std_msgs.msg import Header, UInt32

from oa_rl_core.config.run import RunConfig
from oa_rl_core.config.world import World
from oa_rl_core.errors import InputError, RunError
from oa_rl_core.geometry import Pose
from oa_rl_core.simulation.interface import Episode, Readings, Simulator, View
from oa_rl_core.worlds.sampler import UNTIL_IT_FITS, EpisodeSampler, build_sampler, sample_episode
from oa_rl_nodes import messages, topics
from oa_rl_nodes.base_node import NEWEST_ONLY, BaseNode
from oa_rl_nodes.driver_link import bumper_topic, command_topic
from oa_rl_nodes.topics import Kind, Topic

NEXT_EPISODE = Topic("next_episode", UInt32, Kind.EVENT)  # Its number, from 0.
TRUE_EPISODE = Topic("true_episode", UInt32, Kind.EVENT)
TRUE_POSE = Topic("true_pose", Odometry, Kind.EVENT)
TRUE_CONTACT = Topic("true_contact", Range, Kind.EVENT)

_CYCLE = 0.1  # Seconds, as in ARIA.
_IMAGE_NOISE = 8  # Grey levels either way.


def sample_start(world: World, sampler: EpisodeSampler, episode: int) -> Pose:
    """The start that an evaluation has, except that a fixed world's starts are taken in turn."""
    start = sample_episode(sampler, episode, UNTIL_IT_FITS)
    if world.is_sampled:
        return start
    return Pose(*world.starts[episode % len(world.starts)], start.heading)


class StandInDriver(BaseNode):
    def __init__(self, open_simulator: Callable[[RunConfig, View], Simulator]) -> None:
        super().__init__("stand_in_driver")
        config, driver = self.run_config(), self.driver()
        if not driver:
            raise InputError("stand_in_driver: set the parameter driver")
        self._driver, self._laser = driver, config.robot.laser
        self._timeout = driver.command_timeout.seconds or 0.5
        if parameter := driver.command_timeout.parameter_ms:
            self.declare_parameter(parameter, round(1000 * self._timeout))
        self.declare_parameter("frozen", "")  # A topic that repeats its last message, for tests.
        self.declare_parameter("silent", "")  # A topic that sends nothing, for tests.
        self._command, self._commanded_at = (0.0, 0.0), -math.inf
        self._resets: queue.SimpleQueue[tuple[Pose, int]] = queue.SimpleQueue()
        self._last: dict[str, Any] = {}
        self._random = np.random.default_rng(config.seed)

        sensors = [topics.SCAN, topics.IMAGE, topics.ODOMETRY, *map(bumper_topic, driver.bumpers)]
        self._sensors = {
            topic.name: self.create_publisher(topic.message_type, topic.name, NEWEST_ONLY)
            for topic in sensors
        }
        self._send_pose, self._send_contact = self.sender(TRUE_POSE), self.sender(TRUE_CONTACT)
        self.listen(command_topic(driver), self._obey)
        self._send_episode = self.sender(TRUE_EPISODE)
        self.listen(NEXT_EPISODE, lambda number: self._begin(number.data))

        cycled = config.with_changes(rules=config.rules.with_changes(decision_period=_CYCLE))
        view = View(gui=self.setting("gui", False, "Open Gazebo's window."), speed=1)
        self._simulator = open_simulator(cycled, view)
        self._simulator.switch_off_gate_rule()  # The real gate is under test.
        self._episode = Episode(config.seed, 0)
        self._world, self._sampler = config.world, build_sampler(config, config.seed)
        if config.world.is_sampled:
            self._begin(0)
        else:
            self._resets.put((Pose(*config.world.starts[0], 0.0), 0))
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
        twist = message.twist if self._driver.command.stamped else message
        self._command, self._commanded_at = (twist.linear.x, twist.angular.z), time.monotonic()

    def _run_free(self) -> None:
        while not self.is_done:
            if self._resets.empty():
                timed_out = time.monotonic() - self._commanded_at > self._timeout
                self._publish(self._simulator.step(*((0.0, 0.0) if timed_out else self._command)))
            else:
                self._reset(*self._resets.get())

    def _reset(self, start: Pose, episode: int) -> None:
        self._episode = self._episode._replace(number=episode)
        self._publish(self._simulator.reset(start, self._episode))
        self._send_episode(UInt32(data=episode))

    def _publish(self, readings: Readings) -> None:
        stamp, laser = self.get_clock().now().to_msg(), self._laser

        def header(frame: str) -> Header:
            return Header(stamp=stamp, frame_id=frame)

        shape = readings.image.shape
        noise = self._random.integers(-_IMAGE_NOISE, _IMAGE_NOISE + 1, shape, np.int16)
        image = (readings.image + noise).clip(0, 255).astype(np.uint8)
        odometry = messages.odometry_message(header("odom"), readings.pose)
        fresh = {
            topics.SCAN.name: messages.laser_message(header("laser_frame"), readings.ranges, laser),
            topics.IMAGE.name: messages.image_message(header(messages.CAMERA_FRAME), image),
            topics.ODOMETRY.name: odometry,
        }
        for bumper in self._driver.bumpers:
            pressed = {field: [int(readings.bumped)] * 5 for field in bumper.fields}
            fresh[bumper.topic] = self._sensors[bumper.topic].msg_type(header=header(""), **pressed)
        frozen, silent = (self.get_parameter(name).value for name in ("frozen", "silent"))
        self._last |= {name: message for name, message in fresh.items() if name != frozen}
        for name, message in self._last.items():
            if name != silent:
                self._sensors[name].publish(message)
        self._send_contact(messages.bumper_message(header(messages.BASE_FRAME), readings.bumped))
        self._send_pose(odometry)
