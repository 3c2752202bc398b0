"""A world, described once for every simulator and picture. Metres and degrees."""

import colorsys
import math
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from oa_rl_core.config.grid import Grid
from oa_rl_core.config.outlines import counter_clockwise
from oa_rl_core.config.settings import (
    AnyCase,
    Length,
    Name,
    Point,
    Settings,
    Whole,
    lower_case,
    lower_case_keys,
)

MAX_OBSTACLES = 5000
MAX_MOVING = 200
MOVING_HEIGHT = 1.8
USUAL_DISTANCE = (3.0, 8.0)

GOAL_RGB = (255, 105, 180)
OBSTACLE_RGB = (70, 110, 150)
MOVING_RGB = (235, 150, 40)
GROUND_RGB = (190, 190, 185)
SKY_RGB = (205, 225, 240)


def _opencv_hsv(rgb: tuple[int, int, int]) -> tuple[int, int, int]:
    hue, saturation, value = colorsys.rgb_to_hsv(*rgb)
    return round(hue * 180), round(saturation * 255), round(value)


GOAL_HSV = _opencv_hsv(GOAL_RGB)
SCENERY_HSV = tuple(map(_opencv_hsv, (OBSTACLE_RGB, GROUND_RGB, SKY_RGB)))


class Cylinder(Settings):
    shape: Literal["cylinder"] = "cylinder"
    at: Point
    radius: Length
    height: Length = 0.8


class Prism(Settings):
    """An upright shape with straight sides."""

    height: Length = 0.8

    @property
    def outline(self) -> tuple[Point, ...]:
        raise NotImplementedError


class Box(Prism):
    shape: Literal["box"] = "box"
    at: Point
    size: tuple[Length, Length]
    yaw: float = 0.0

    @property
    def outline(self) -> tuple[Point, ...]:
        cos, sin = math.cos(math.radians(self.yaw)), math.sin(math.radians(self.yaw))
        half_x, half_y = self.size[0] / 2, self.size[1] / 2
        corners = ((half_x, half_y), (-half_x, half_y), (-half_x, -half_y), (half_x, -half_y))
        return tuple(
            (self.at[0] + cos * x - sin * y, self.at[1] + sin * x + cos * y) for x, y in corners
        )


Outline = Annotated[
    tuple[Point, ...], Field(min_length=3, max_length=200), AfterValidator(counter_clockwise)
]


class Polygon(Prism):
    shape: Literal["polygon"] = "polygon"
    corners: Outline

    @property
    def outline(self) -> tuple[Point, ...]:
        return self.corners


def _name_the_shape(values: Any) -> Any:
    if not isinstance(values, dict):
        return values
    values = lower_case_keys(values)
    shape = lower_case(values.get("shape"))
    if shape not in ("cylinder", "box", "polygon"):
        raise ValueError(f"shape should be cylinder, box or polygon; got {shape!r:.60}")
    return values | {"shape": shape}


Obstacle = Annotated[
    Cylinder | Box | Polygon, Field(discriminator="shape"), BeforeValidator(_name_the_shape)
]


def _widen_to_limits(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else (value, value)


def _check_order(limits: tuple[float, float]) -> tuple[float, float]:
    if limits[0] > limits[1]:
        raise ValueError(f"give the least first, then the most; got {list(limits)}")
    return limits


Limit = TypeVar("Limit")
Limits = Annotated[
    tuple[Limit, Limit], BeforeValidator(_widen_to_limits), AfterValidator(_check_order)
]
Kind = Annotated[Literal["cylinder", "box"], AnyCase]
Generated = Annotated[Literal["caves", "flats", "corridors", "halls", "offices", "crowds"], AnyCase]


class Goal(Settings):
    shape: Annotated[Literal["cylinder"], AnyCase] = "cylinder"
    at: Point | None = None  # Without one, each episode samples it.
    radius: Length = 0.2
    height: Length = 0.8
    # For a navigator: the episode ends as soon as it is this near, whether it has stopped or not.
    within: Length | None = Field(None, exclude_if=lambda within: within is None)


class MovingGroup(Settings):
    """Upright cylinders that go from waypoint to waypoint, at a new speed for each."""

    kind: Annotated[Literal["person", "blind"], AnyCase] = "person"
    count: Limits[Annotated[Whole, Field(ge=0, le=MAX_MOVING)]] = (1, 1)
    # With these limits, one step is too short to cross a wall.
    radius: Limits[Annotated[float, Field(ge=0.15, le=2)]] = (0.25, 0.25)
    speed: Limits[Annotated[float, Field(ge=0.05, le=2.5)]] = (0.5, 1.4)
    waypoints: tuple[Point, ...] = Field((), max_length=200)  # If empty, they are sampled.
    area: tuple[Point, Point] | None = None  # Two opposite corners, between which they are sampled.

    @model_validator(mode="after")
    def _check_waypoints(self) -> Self:
        if self.waypoints and self.area:
            raise ValueError("give either waypoints or area")
        if self.waypoints and len(set(self.waypoints)) < max(2, self.count[1]):
            raise ValueError("waypoints: give at least two, and one for each of count to start on")
        return self


def _listed(values: Any) -> Any:
    return [values] if isinstance(values, dict) else values


class Scatter(Settings):
    """Obstacles that each episode samples afresh."""

    count: Limits[Annotated[Whole, Field(ge=1, le=100)]] = (4, 12)
    in_the_way: Whole = Field(1, ge=0, le=100, description="How many bar the straight way.")
    shapes: tuple[Kind, ...] = Field(("cylinder", "box"), min_length=1, max_length=16)
    size: Limits[Annotated[float, Field(ge=0.01, le=10)]] = (0.2, 0.6)
    height: Limits[Length] = (0.35, 0.35)
    spread: float = Field(2.0, gt=0, le=100, description="To each side of the straight way.")


class ValidHeights(Settings):
    """The robots for which the obstacles that were cut from an SDF file are right."""

    laser: Limits[float]  # The range of heights of the laser.
    top: Limits[float]  # The range of heights of the robot with its sensors.

    def fits(self, laser: float, top: float) -> bool:
        return self.laser[0] <= laser <= self.laser[1] and self.top[0] <= top <= self.top[1]


class World(Settings):
    name: Name = "unnamed"
    goal: Goal = Field(default_factory=Goal)
    obstacles: tuple[Obstacle, ...] = Field((), max_length=MAX_OBSTACLES)
    map: Grid | None = None
    starts: tuple[Point, ...] = Field((), max_length=1000)  # If empty, each episode samples one.
    # The range of path lengths from start to goal, used when either is sampled. None fits it to
    # the world. A world that samples neither holds the usual range, as format 1 stores it.
    distance: Limits[Annotated[float, Field(gt=0, le=200)]] | None = Field(
        default_factory=lambda known: (
            USUAL_DISTANCE if known.get("starts") and known.get("goal", Goal()).at else None
        )
    )
    area: tuple[Point, Point] | None = None  # Two opposite corners of the sampling area.
    random: Scatter | None = None
    # The kinds of world from which each episode of the navigate task generates its own.
    generate: tuple[Generated, ...] = Field((), max_length=16, exclude_if=lambda kinds: not kinds)
    moving: Annotated[tuple[MovingGroup, ...], BeforeValidator(_listed)] = Field(
        (), max_length=MAX_MOVING, exclude_if=lambda groups: not groups
    )
    goal_in_view: bool = True  # Whether the camera is expected to find the goal.
    cut: ValidHeights | None = Field(None, exclude_if=lambda cut: cut is None)

    @property
    def longest_path(self) -> float:
        """The longest path length in metres; a straight line if start and goal are both given."""
        if self.is_sampled:
            return (self.distance or USUAL_DISTANCE)[1]
        assert self.goal.at
        return max(math.dist(start, self.goal.at) for start in self.starts)

    @property
    def is_sampled(self) -> bool:
        """Whether episodes differ in more than which of the starts they take."""
        return not (self.starts and self.goal.at)

    @property
    def shapes(self) -> tuple[Cylinder | Box | Polygon, ...]:
        """The goal object if it has a place, and the obstacles that are listed."""
        if not self.goal.at:
            return self.obstacles
        return (Cylinder(**self.goal.model_dump(exclude={"within"})), *self.obstacles)

    @property
    def most_moving(self) -> int:
        return sum(group.count[1] for group in self.moving)

    @model_validator(mode="after")
    def _check_moving(self) -> Self:
        if self.most_moving > MAX_MOVING:
            raise ValueError(f"moving: more than the limit of {MAX_MOVING} in all")
        if self.generate and any(group.waypoints or group.area for group in self.moving):
            raise ValueError("moving: each generated world differs; remove waypoints and area")
        return self

    @model_validator(mode="after")
    def _check_random_stands_alone(self) -> Self:
        if self.random and (self.obstacles or self.starts or self.map or self.area or self.moving):
            raise ValueError(
                "random: it draws its own world; remove obstacles, map, moving, starts and area"
            )
        if self.generate:
            if (
                self.obstacles
                or self.starts
                or self.map
                or self.area
                or self.random
                or self.goal.at
            ):
                raise ValueError(
                    "generate: it makes its own world; give only distance and moving beside it"
                )
        elif not (self.goal.at or self.starts or self.obstacles or self.map or self.random):
            raise ValueError("the world is empty; give obstacles, a map, an sdf file or a goal.at")
        return self
