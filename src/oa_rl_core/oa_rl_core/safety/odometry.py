"""Where odometry has put the robot lately."""

import collections
import math

from oa_rl_core.geometry import Pose

_KEPT_SECONDS = 2.0
_LEAST_JUMP = 0.3  # Metres or radians, beyond twice what the robot's top speeds explain.


def turn_between(first: Pose, last: Pose) -> float:
    return math.remainder(last.heading - first.heading, math.tau)


class Track:
    def __init__(self, max_speed: float, max_turn_rate: float) -> None:
        self._max_speed, self._max_turn_rate = max_speed, max_turn_rate
        self.poses: collections.deque[tuple[float, Pose]] = collections.deque()

    def add(self, pose: Pose, taken_at: float) -> bool:
        """Return whether the pose follows on from the last. After a jump the track begins anew."""
        follows_on = True
        if self.poses:
            then, last = self.poses[-1]
            seconds = max(taken_at - then, 0.0)
            follows_on = (
                math.dist(pose[:2], last[:2]) <= _LEAST_JUMP + 2 * self._max_speed * seconds
                and abs(turn_between(last, pose)) <= _LEAST_JUMP + 2 * self._max_turn_rate * seconds
            )
        if not follows_on:
            self.poses.clear()
        self.poses.append((taken_at, pose))
        while self.poses[0][0] < taken_at - _KEPT_SECONDS:
            self.poses.popleft()
        return follows_on

    def pose_at(self, time: float) -> Pose:
        """Between the two nearest poses; or the first or last, for a time outside the track."""
        later_at, later = self.poses[-1]
        if time >= later_at:
            return later
        for taken_at, pose in reversed(self.poses):
            if taken_at <= time:
                share = (time - taken_at) / (later_at - taken_at)
                return Pose(
                    pose.x + share * (later.x - pose.x),
                    pose.y + share * (later.y - pose.y),
                    pose.heading + share * turn_between(pose, later),
                )
            later_at, later = taken_at, pose
        return later
