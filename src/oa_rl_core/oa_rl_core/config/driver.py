"""A driver preset: how one lab's robot, laser, camera and goal appear on the ROS graph."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from oa_rl_core.config.files import find_description, read_yaml
from oa_rl_core.config.outlines import contains
from oa_rl_core.config.robot import Robot
from oa_rl_core.config.settings import (
    Coordinate,
    Length,
    Name,
    Point,
    Settings,
    Whole,
    lower_case_keys,
)
from oa_rl_core.config.task import Hsv
from oa_rl_core.errors import InputError, naming

_LARGEST_RADIUS = 2.0  # Metres. Anything larger is taken for a mistake of units.


class GoalObject(Settings):
    """Where the real goal differs from the one in training."""

    radius: Length | None = None
    # Dim or tinted light moves pink's brightness and hue, but hardly its saturation. Crimson,
    # burgundy and deep purple are more saturated, and pale purples are bluer.
    hsv_low: Hsv = (152, 60, 20)
    hsv_high: Hsv = (176, 180, 255)

    @field_validator("radius")
    @classmethod
    def _check_radius(cls, radius: float | None) -> float | None:
        if radius and radius > _LARGEST_RADIUS:
            raise ValueError(f"must be in metres, and at most {_LARGEST_RADIUS:g}")
        return radius

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if self.hsv_low[1] > self.hsv_high[1] or self.hsv_low[2] > self.hsv_high[2]:
            raise ValueError("hsv_low must not exceed hsv_high, except in hue")
        return self


THINNEST_OBSTACLE = 0.04  # Metres.


def _check_ros_name(name: str) -> str:
    if not re.fullmatch(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", name, re.ASCII):
        raise ValueError(f"a ROS name has letters a to z, digits, _ and /; got {name!r:.60}")
    return name


RosName = Annotated[str, Field(max_length=200), AfterValidator(_check_ros_name)]


class Command(Settings):
    topic: RosName = "cmd_vel"
    stamped: bool


class CommandTimeout(Settings):
    """How long the driver runs on without a command: a known time, or a parameter to read.

    0 seconds means for ever, and then a watchdog must stand in.
    """

    seconds: float | None = Field(None, ge=0)
    node: RosName | None = None
    parameter_ms: str | None = None

    @model_validator(mode="after")
    def _check_one_source(self) -> Self:
        if (self.seconds is None) != bool(self.node) or bool(self.node) != bool(self.parameter_ms):
            raise ValueError("give either seconds, or node and parameter_ms")
        return self


class Bumper(Settings):
    topic: RosName
    type: str = Field(pattern=r"^\w+/msg/\w+$")
    fields: tuple[str, ...] = Field(min_length=1)
    # If the fields list hazards: the values of their `type` that are faults, and what each means.
    hazards: dict[Whole, Name] = Field(default_factory=dict)
    continual: bool = Field(True, description="False if it is published only when it changes.")


def _as_word(value: object) -> str:
    return str(value).strip().lower().lstrip("+.").removesuffix(".0")


class LaserMounting(Settings):
    topic: RosName = "scan"
    x: Coordinate | None = Field(None, description="Metres ahead of the axle; or the profile's.")
    y: Coordinate = Field(0.0, description="Metres to the left of the robot's middle.")
    yaw: float = Field(0.0, ge=-360, le=360, description="Where angle 0 points, in degrees.")
    upside_down: bool = Field(False, description="True if positive angles are to the right.")
    open_ground: bool = Field(False, description="True if a scan may have no return at all.")
    error_ranges: tuple[float, ...] = Field((), description="Readings that are error codes.")
    thinnest_obstacle: float = Field(
        THINNEST_OBSTACLE, gt=0, le=0.2, description="The width that it must be sure to see."
    )

    no_return: Annotated[Literal["inf", "nan", "0"], BeforeValidator(_as_word)] = Field(
        "inf", description="What it gives for open space, for a navigator."
    )

    @property
    def is_given(self) -> bool:
        """Whether the preset says how the laser is mounted."""
        return self.x is not None or bool(self.y or self.yaw or self.upside_down)

    def position_on(self, robot: Robot) -> Point:
        """The laser's x and y from the middle of the axle."""
        position = robot.laser.x if self.x is None else self.x, self.y
        if not contains(robot.outline, position):
            raise InputError(
                f"driver: laser.x and laser.y put the laser at {position}, outside the outline of "
                f"{robot.name!r}; give metres from the middle of the axle"
            )
        return position


class CameraMounting(Settings):
    topic: RosName = "image_raw"
    field_of_view: float | None = Field(None, ge=10, le=160)


class Driver(Settings):
    robot: Name | None = Field(None, description="The name of the profile that it is for.")
    command: Command
    command_timeout: CommandTimeout
    bumpers: tuple[Bumper, ...] = ()
    emergency_stop: RosName | None = Field(None, description="The robot's own, as a Bool.")
    joysticks: tuple[RosName, ...] = Field((), description="Commands that override ours.")
    tf: RosName = "tf"
    map_frame: Name = "map"
    odometry: RosName = "odom"
    laser: LaserMounting = Field(default_factory=LaserMounting)
    camera: CameraMounting = Field(default_factory=CameraMounting)
    goal: GoalObject = Field(default_factory=GoalObject)

    @property
    def needs_watchdog(self) -> bool:
        return self.command_timeout.seconds == 0


def _without_blanks(values: dict[str, Any]) -> dict[str, Any]:
    """A key that is left blank keeps what is inherited."""
    return {key: value for key, value in lower_case_keys(values).items() if value is not None}


def _read_preset(path: Path, descendants: tuple[Path, ...] = ()) -> dict[str, Any]:
    if path.resolve() in descendants:
        raise InputError("presets extend each other in a circle")
    values = read_yaml(path)
    if not (parent := values.pop("extends", None)):
        return values
    with naming(f"{path}: extends"):
        file = find_description(str(parent), "drivers", path.parent)
        inherited = _read_preset(file, (*descendants, path.resolve()))
    for section in ("command", "laser", "camera", "goal"):
        ours, theirs = values.get(section) or {}, inherited.get(section)
        if isinstance(ours, dict) and isinstance(theirs, dict):
            values[section] = _without_blanks(theirs) | _without_blanks(ours)
    return inherited | _without_blanks(values)


def load_driver(name_or_file: str | Path) -> Driver:
    """A file may name another preset under `extends`, and give only what differs."""
    with naming("driver"):
        path = find_description(name_or_file, "drivers")
    return Driver.parse(_read_preset(path), path)
