"""A robot, described once for every simulator and picture. Metres and degrees."""

import math
from typing import Any, Self

import shapely
from pydantic import Field, field_validator, model_validator

from oa_rl_core.config.outlines import contains
from oa_rl_core.config.settings import (
    Coordinate,
    Length,
    Name,
    Point,
    Settings,
    Whole,
    lower_case_keys,
)
from oa_rl_core.config.world import Outline

TRAINING_MARGIN = 0.03  # Metres that training adds to the gate's margin, to allow for laser noise.
_HOUSING = 0.05  # Metres that a sensor's housing reaches above its mounting.


class Laser(Settings):
    x: Coordinate = 0.0
    height: Length
    beams: Whole = Field(ge=2, le=10_000)
    field_of_view: float = Field(ge=180, le=360)
    range_min: Length
    range_max: Length
    noise: float = Field(0.0, ge=0, le=1, description="The standard deviation of a range.")
    rate: float = Field(10.0, ge=4, le=200, exclude_if=lambda rate: rate == 10)  # Scans a second.

    @property
    def angle_min(self) -> float:
        """The bearing of the first, rightmost beam, in radians."""
        return -math.radians(self.field_of_view) / 2

    @property
    def angle_increment(self) -> float:
        return math.radians(self.field_of_view) / (self.beams - 1)

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if self.range_min >= self.range_max:
            raise ValueError("range_min must be below range_max")
        return self


class Camera(Settings):
    x: Coordinate = 0.0
    height: Length
    columns: Whole = Field(ge=16, le=4096)
    rows: Whole = Field(ge=16, le=4096)
    field_of_view: float = Field(ge=1, le=160)

    @property
    def focal_length(self) -> float:
        """In pixels."""
        return self.columns / 2 / math.tan(math.radians(self.field_of_view) / 2)


class Drive(Settings):
    acceleration: float = Field(ge=0.01, le=100)
    turn_acceleration: float = Field(ge=1, le=10_000)
    delay: float = Field(0.0, ge=0, le=2)
    variation: float = Field(
        0.0, ge=0, le=0.5, description="Of speeds and accelerations, as a share."
    )
    delay_variation: float = Field(0.0, ge=0, le=2)

    @property
    def shortest_delay(self) -> float:
        return max(0.0, self.delay - self.delay_variation)

    @property
    def longest_delay(self) -> float:
        return self.delay + self.delay_variation


class Gate(Settings):
    margin: float = Field(ge=0.01, le=1)
    max_speed: float = Field(gt=0, le=2)
    max_turn_rate: float = Field(gt=0, le=360)


class ShortRobot(Settings):
    """The few figures from which a whole profile is filled in, with cautious values."""

    name: Name = "unnamed"
    size: tuple[Length, Length] | None = None  # The length and width of a body around the axle.
    radius: Length | None = None
    height: Length = 0.3
    max_speed: float = Field(gt=0, le=2)
    max_turn_rate: float = Field(90.0, gt=0, le=360)
    laser: dict[str, Any] = Field(default_factory=dict)
    drive: dict[str, Any] = Field(default_factory=dict)

    def whole(self) -> dict[str, Any]:
        if self.size and not self.radius:
            x, y = self.size[0] / 2, self.size[1] / 2
            outline = [(x, -y), (x, y), (-x, y), (-x, -y)]
        elif self.radius and not self.size:
            angles = [math.radians(15 + 30 * corner) for corner in range(12)]
            outer = self.radius / math.cos(angles[0])  # So that the sides enclose the circle.
            outline = [
                (round(outer * math.cos(a), 4), round(outer * math.sin(a), 4)) for a in angles
            ]
        else:
            raise ValueError("give either size or radius")
        laser = {"height": self.height, "beams": 361, "field_of_view": 180, "noise": 0.01}
        drive = {"acceleration": 0.5, "turn_acceleration": 100, "variation": 0.15}
        return {
            "name": self.name,
            "outline": outline,
            "height": self.height,
            "wheel_radius": min(0.08, self.height / 3),
            "wheel_separation": 1.6 * max(y for _, y in outline),
            "full_speed": self.max_speed,
            "laser": laser | {"range_min": 0.1, "range_max": 8} | lower_case_keys(self.laser),
            "drive": drive | {"delay": 0.15, "delay_variation": 0.05} | lower_case_keys(self.drive),
            "gate": {"margin": 0.03} | self.model_dump(include={"max_speed", "max_turn_rate"}),
        }


class Robot(Settings):
    name: Name = "unnamed"
    outline: Outline
    height: Length
    wheel_radius: Length
    wheel_separation: Length
    full_speed: float = Field(gt=0, le=10, description="A wheel's speed at power 1, in m/s.")
    laser: Laser
    fitted_camera: Camera | None = Field(None, alias="camera", exclude_if=lambda it: it is None)
    drive: Drive | None = None  # Without one, the robot changes speed at once.
    gate: Gate | None = None

    @property
    def reach(self) -> float:
        """The radius that the outline sweeps in a turn on the spot."""
        return max(math.hypot(*corner) for corner in self.outline)

    @property
    def half_width(self) -> float:
        return max(abs(y) for _, y in self.outline)

    @property
    def camera(self) -> Camera:
        """For the thesis task, whose settings refuse a robot that has none."""
        assert self.fitted_camera
        return self.fitted_camera

    @property
    def sensors(self) -> dict[str, Laser | Camera]:
        return {"laser": self.laser} | ({"camera": self.camera} if self.fitted_camera else {})

    @property
    def top(self) -> float:
        """The height that the robot needs to pass under something, with its sensors."""
        highest = max(sensor.height for sensor in self.sensors.values())
        return round(max(self.height, highest + _HOUSING), 6)

    def velocity(self, left_power: float, right_power: float) -> tuple[float, float]:
        """Forward speed in m/s and counter-clockwise turn rate in rad/s."""
        left, right = left_power * self.full_speed, right_power * self.full_speed
        return (left + right) / 2, (right - left) / self.wheel_separation

    def wheel_rates(self, speed: float, turn_rate: float) -> tuple[float, float]:
        """The left and right wheel's rotation, in rad/s."""
        lead = turn_rate * self.wheel_separation / 2
        return (speed - lead) / self.wheel_radius, (speed + lead) / self.wheel_radius

    @model_validator(mode="before")
    @classmethod
    def _fill_in_short_form(cls, values: Any) -> Any:
        is_short = isinstance(values, dict) and {"size", "radius"} & set(lower_case_keys(values))
        return ShortRobot.parse(values).whole() if is_short else values

    @field_validator("outline")
    @classmethod
    def _check_convex(cls, outline: tuple[Point, ...]) -> tuple[Point, ...]:
        polygon = shapely.Polygon(outline)
        if polygon.convex_hull.area - polygon.area > 1e-8:
            raise ValueError("must be convex")
        return outline

    @model_validator(mode="after")
    def _check_mountings(self) -> Self:
        if self.gate and not self.drive:
            raise ValueError("a gate needs the drive's limits; add drive")
        for part, x in ({"axle": 0.0} | {name: it.x for name, it in self.sensors.items()}).items():
            if not contains(self.outline, (x, 0.0)):
                raise ValueError(f"the {part} must be inside the outline")
        return self
