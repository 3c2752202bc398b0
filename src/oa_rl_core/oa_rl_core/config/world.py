"""A world, described once for every simulator and picture. Metres and degrees."""

import colorsys
import math
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from oa_rl_core.config.outlines import contains, counter_clockwise, edges
from oa_rl_core.config.settings import Length, Name, Point, Settings, lower_case, lower_case_keys
from oa_rl_core.geometry import distance_to_segment

GOAL_RGB = (255, 105, 180)
OBSTACLE_RGB = (70, 110, 150)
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

    def distance_to(self, point: Point) -> float:
        return max(0.0, math.dist(self.at, point) - self.radius)


class Prism(Settings):
    """An upright shape with straight sides."""

    height: Length = 0.8

    @property
    def outline(self) -> tuple[Point, ...]:
        raise NotImplementedError

    def distance_to(self, point: Point) -> float:
        if contains(self.outline, point):
            return 0.0
        return min(distance_to_segment(*point, *a, *b) for a, b in edges(self.outline))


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


class World(Settings):
    name: Name = "unnamed"
    goal: Cylinder
    obstacles: tuple[Obstacle, ...] = Field((), max_length=5000)
    starts: tuple[Point, ...] = Field(min_length=1, max_length=1000)

    @property
    def shapes(self) -> tuple[Cylinder | Box | Polygon, ...]:
        """All that the robot can hit, the goal object first."""
        return (self.goal, *self.obstacles)
