"""Odometry that drifts without bound, as wheel encoders' does, and a localiser that corrects it."""

import math

import numpy as np

from oa_rl_core.config.navigation import Navigation
from oa_rl_core.geometry import Pose, compose, inverse, turn_between

_SCALE_ERROR = 0.02  # Of each distance and each turn.
_VEER = math.radians(1.0)  # In each metre.
_CORRECTED_AFTER = 0.25  # Metres or radians of motion, as AMCL has it.


class DriftingOdometry:
    """`pose` is the odometry's reading, and `localisation` places its frame in the map."""

    def __init__(self, start: Pose, errors: Navigation, random: np.random.Generator) -> None:
        self._errors, self._random = errors, random
        signs = random.choice((-1.0, 1.0), 3).tolist()
        self._scale, self._turn_scale = (1 + _SCALE_ERROR * sign for sign in signs[:2])
        self._veer = _VEER * signs[2]
        # A frame of its own for each start, so that a robot that is carried off is seen to jump.
        self.pose, self._true = Pose(*random.uniform((-50, -50, -3), (50, 50, 3)).tolist()), start
        self._localise()

    def follow(self, true: Pose) -> None:
        step = compose(inverse(self._true), true)
        turn = self._turn_scale * turn_between(self._true, true) + self._veer * step.x
        self.pose = compose(self.pose, Pose(self._scale * step.x, self._scale * step.y, turn))
        self._true, last = true, self._localised_at
        if max(math.dist(true[:2], last[:2]), abs(turn_between(last, true))) > _CORRECTED_AFTER:
            self._localise()

    def _localise(self) -> None:
        position, heading = self._errors.position_error, math.radians(self._errors.heading_error)
        error = Pose(*self._random.normal(0, (position, position, heading)).tolist())
        self.localisation = compose(compose(self._true, error), inverse(self.pose))
        self._localised_at = self._true
