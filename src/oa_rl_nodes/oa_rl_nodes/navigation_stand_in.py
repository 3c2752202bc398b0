"""The stand-in for a navigator's robot, with a map server and a localiser where TF is installed.

Without TF there is no map, and the odometry is the localiser's estimate.
"""

import math
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Header
from visualization_msgs.msg import MarkerArray

from oa_rl_core.config.navigation import PERIOD
from oa_rl_core.geometry import Pose, compose
from oa_rl_core.simulation.interface import Readings
from oa_rl_core.simulation.odometry import DriftingOdometry
from oa_rl_core.worlds.clearance_grid import rasterise
from oa_rl_nodes import markers, messages, topics
from oa_rl_nodes.base_node import RELIABLE
from oa_rl_nodes.frames import HAS_TF, tf_topics
from oa_rl_nodes.stand_in_driver import ODOMETRY_FRAME, SCAN_FRAME, OpenSimulator, StandInDriver
from oa_rl_nodes.tf_broadcaster import planar_transform

_MAP_RESOLUTION = 0.05


class NavigationStandIn(StandInDriver):
    def __init__(self, open_simulator: OpenSimulator) -> None:
        super().__init__()
        config, laser = self.config, self.config.robot.laser
        self.declare_parameter("mislocated_by", 0.0)  # Metres along the map's x, for tests.
        self._cycles_per_scan, self._cycles = math.ceil(1 / laser.rate / PERIOD - 1e-9), 0
        self._moving = self.publisher_of(topics.MOVING)
        self.sender(topics.WORLD)(MarkerArray(markers=markers.obstacle_markers(config.world)))
        if HAS_TF:
            self._tf, fixed = tf_topics(self.preset)
            self.add_sensor(self._tf, RELIABLE)
            mounting = Pose(laser.x, 0.0, math.radians(self.preset.laser.yaw))
            link = planar_transform(Header(frame_id=messages.BASE_FRAME), SCAN_FRAME, mounting)
            self.sender(fixed)(fixed.message_type(transforms=[link]))
        if HAS_TF and self.setting("has_map", True, "Publish the world's map."):
            cells, corner = rasterise(config.world, _MAP_RESOLUTION)
            header, values = Header(frame_id=messages.MAP_FRAME), 100 * cells.astype(np.int8)
            self.sender(topics.MAP)(messages.grid_message(header, values, _MAP_RESOLUTION, corner))
        # Gazebo's steps are whole milliseconds.
        self.run(open_simulator, 2 * round(1 / laser.rate / self._cycles_per_scan / 2, 3))

    def sense(self, readings: Readings, stamp: Time, is_reset: bool) -> dict[str, Any]:
        if is_reset:
            self._odometry = DriftingOdometry(readings.pose, self.config.navigation, self.random)
        self._odometry.follow(readings.pose)
        pose, localisation = self._odometry.pose, self._odometry.localisation
        due, header = {}, Header(stamp=stamp, frame_id=ODOMETRY_FRAME)
        if HAS_TF:
            shifted = localisation._replace(
                x=localisation.x + self.get_parameter("mislocated_by").value
            )
            in_map = Header(stamp=stamp, frame_id=messages.MAP_FRAME)
            links = [
                planar_transform(in_map, ODOMETRY_FRAME, shifted),
                planar_transform(header, messages.BASE_FRAME, pose),
            ]
            due[self._tf.name] = self._tf.message_type(transforms=links)
        else:
            pose = compose(localisation, pose)
        due[topics.ODOMETRY.name] = messages.odometry_message(header, pose, readings.velocity)
        self._cycles += 1
        if self._cycles % self._cycles_per_scan == 0:
            due[topics.SCAN.name] = self._scan(readings, Header(stamp=stamp, frame_id=SCAN_FRAME))
        if len(readings.moving) and self._moving.get_subscription_count():
            self._moving.publish(MarkerArray(markers=markers.moving_markers(readings.moving)))
        return due

    def _scan(self, readings: Readings, header: Header) -> LaserScan:
        """As the preset's laser would give it. One that sweeps all round begins at its angle 0."""
        laser, mounting, ranges = self.config.robot.laser, self.preset.laser, readings.ranges.copy()
        ranges[ranges == math.inf] = float(mounting.no_return)
        is_dropped = self.random.random(len(ranges)) < self.config.navigation.dropped_beams
        ranges[is_dropped] = 0.0 if mounting.no_return == "0" else math.nan
        first, step = laser.angle_min - math.radians(mounting.yaw), laser.angle_increment
        if (laser.beams + 0.5) * step >= math.tau:
            skipped = round(-first / step)
            ranges, first = np.roll(ranges, -skipped), first + skipped * step
        return messages.scan_message(
            header, ranges, first, step, (laser.range_min, laser.range_max)
        )
