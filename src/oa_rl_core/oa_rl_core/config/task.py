"""What the robot may do, what it perceives, and how its episodes end."""

import contextlib
import math
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    PrivateAttr,
    SerializerFunctionWrapHandler,
    ValidationInfo,
    field_validator,
    model_serializer,
    model_validator,
)

from oa_rl_core.config.files import find_description, read_yaml
from oa_rl_core.config.navigation import PERIOD, Navigation
from oa_rl_core.config.robot import Robot
from oa_rl_core.config.settings import AnyCase, Length, Settings, Whole, lower_case, lower_case_keys
from oa_rl_core.config.world import GOAL_HSV, SCENERY_HSV, World
from oa_rl_core.config.world_files.loading import load_world, with_files_read
from oa_rl_core.errors import naming
from oa_rl_core.observation import Layout, Part

Power = Annotated[float, Field(ge=-1, le=1)]
Reward = Annotated[float, Field(ge=-1e6, le=1e6)]
WheelPowers = tuple[tuple[Power, Power], ...]

THESIS_POWERS: WheelPowers = (
    (0.1, 0.1),  # straight
    (0.0, 0.1),  # left
    (0.1, 0.0),  # right
    (0.2, 0.2),  # fast straight
    (0.2, 0.1),  # fast right
    (0.1, 0.2),  # fast left
)
DESCRIPTIONS: dict[str, tuple[type[Settings], str]] = {
    "world": (World, "worlds"),
    "robot": (Robot, "models"),
}
_MAX_STEPS = 10_000
_NAVIGATE_ONLY = "so it is only for the navigate task"
_HIGHEST_SENSOR = 5.0  # Metres. Any higher was meant as centimetres, and would see nothing.
_STEPS_PER_METRE = 40  # The slowest shipped robot needs 13 on a straight line.


def _expand_count(actions: Any) -> Any:
    if isinstance(actions, list | tuple):
        return actions
    if str(actions).strip() not in ("2", "3", "6"):
        raise ValueError(f"use 2, 3, 6 or a table of [left, right] powers; got {actions!r:.60}")
    return THESIS_POWERS[: int(actions)]


ActionTable = Annotated[
    WheelPowers, Field(min_length=2, max_length=100), BeforeValidator(_expand_count)
]
Hsv = tuple[
    Annotated[Whole, Field(ge=0, le=179)],
    Annotated[Whole, Field(ge=0, le=255)],
    Annotated[Whole, Field(ge=0, le=255)],
]


class Rewards(Settings):
    goal: Reward = 1.0
    collision: Reward = -1.0
    timeout: Reward = -1.0
    step: Reward = 0.0


class Rules(Settings):
    decision_period: float = Field(0.5, ge=0.05, le=10)
    max_steps: Whole = Field(100, ge=1, le=_MAX_STEPS)
    goal_distance: Length = 1.0
    rewards: Rewards = Field(default_factory=Rewards)


class Perception(Settings):
    sectors: Whole = Field(11, ge=1, le=180)
    max_range: Length = 8.0
    strips: Whole = Field(11, ge=1, le=180)
    goal_from: Annotated[Literal["camera", "odometry"], AnyCase] = "camera"
    min_goal_pixels: Whole = Field(100, ge=1, le=10**7)
    goal_hsv_low: Hsv = (150, 80, 50)
    goal_hsv_high: Hsv = (175, 255, 255)

    @property
    def layout(self) -> Layout:
        return Layout(
            Part("sectors", self.sectors, 0, 1, mirror_reverses=True),
            Part("strips", self.strips, 0, 1, mirror_reverses=True),
            Part("powers", 2, -1, 1, mirror_reverses=True),
        )

    @property
    def state_size(self) -> int:
        return self.layout.size

    @property
    def uses_odometry(self) -> bool:
        return self.goal_from == "odometry"

    def accepts(self, hsv: tuple[int, int, int]) -> bool:
        limits = zip(self.goal_hsv_low, hsv, self.goal_hsv_high, strict=True)
        return all(low <= value <= high for low, value, high in limits)

    @model_validator(mode="after")
    def _check_colour_range(self) -> Self:
        if not self.accepts(self.goal_hsv_low):
            raise ValueError("goal_hsv_low must not exceed goal_hsv_high")
        return self


class TaskConfig(Settings):
    task: Annotated[Literal["thesis", "navigate"], AnyCase] = "thesis"
    actions: ActionTable = THESIS_POWERS
    world: World = Field("thesis", validate_default=True)
    robot: Robot = Field("thesis", validate_default=True)
    rules: Rules = Field(default_factory=Rules, validate_default=True)
    perception: Perception = Field(default_factory=Perception, validate_default=True)
    navigation: Navigation = Field(default_factory=Navigation)

    # The settings that only one task has. The other refuses them, and leaves them out of its files.
    THESIS_KEYS: ClassVar[set[str]] = {"actions", "rules", "perception"}
    NAVIGATE_KEYS: ClassVar[set[str]] = {"navigation"}

    _own_period: float | None = PrivateAttr(None)

    @property
    def navigates(self) -> bool:
        return self.task == "navigate"

    @property
    def period(self) -> float:
        """The seconds between two commands."""
        return self._own_period or (PERIOD if self.navigates else self.rules.decision_period)

    def with_period(self, seconds: float) -> Self:
        """A copy for a simulator that steps at a sensor's rate. It is not for storing."""
        copy = self.model_copy()
        copy._own_period = seconds
        return copy

    @property
    def speed_limit(self) -> float:
        assert self.robot.gate
        return min(self.robot.gate.max_speed, self.navigation.max_speed or math.inf)

    def task_alone(self) -> "TaskConfig":
        """Without a run's other settings."""
        return TaskConfig.model_construct(
            **{key: getattr(self, key) for key in TaskConfig.model_fields}
        )

    @model_serializer(mode="wrap")
    def _leave_out_other_task(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        foreign = self.THESIS_KEYS if self.navigates else {"task", *self.NAVIGATE_KEYS}
        return {key: value for key, value in dump(self).items() if key not in foreign}

    @model_validator(mode="before")
    @classmethod
    def _read_world(cls, values: Any) -> Any:
        """Runs before the field checks, because an SDF file is cut to the robot's heights."""
        if not isinstance(values, dict):
            return values
        values, robot = lower_case_keys(values), None
        navigates = lower_case(values.get("task")) == "navigate"
        given = {key: value for key, value in values.items() if value is not None}
        if foreign := sorted(given.keys() & (cls.THESIS_KEYS if navigates else cls.NAVIGATE_KEYS)):
            raise ValueError(
                f"{foreign[0]}: it is for task {'thesis' if navigates else 'navigate'}"
            )
        if navigates:
            values = values | {"robot": "pioneer3dx", "world": "generated"} | given
        with contextlib.suppress(ValueError):  # The field's own check names the fault.
            robot = values["robot"] = Robot.parse(cls._read_robot(values.get("robot") or "thesis"))
        world = "thesis" if values.get("world") is None else values["world"]
        with naming("world"):
            if isinstance(world, str | Path):
                world = load_world(find_description(world, DESCRIPTIONS["world"][1]), robot)
            elif isinstance(world, dict):
                world = with_files_read(world, Path(), robot)
        return values | {"world": world}

    @field_validator("robot", mode="before")
    @classmethod
    def _read_robot(cls, value: Any) -> Any:
        if not isinstance(value, str | Path):
            return value
        path = find_description(value, DESCRIPTIONS["robot"][1])
        robot = Robot.parse({"name": path.stem[:100]} | read_yaml(path), path)
        for name, sensor in robot.sensors.items():
            if sensor.height > _HIGHEST_SENSOR:
                raise ValueError(f"{path}: {name}.height: give metres; got {sensor.height:g}")
        return robot

    @field_validator("rules")
    @classmethod
    def _scale_steps_to_path(cls, rules: Rules, info: ValidationInfo) -> Rules:
        world = info.data.get("world")
        if not world or world.goal_in_view or "max_steps" in rules.model_fields_set:
            return rules
        steps = math.ceil(_STEPS_PER_METRE * world.longest_path)
        return rules.with_changes(max_steps=min(max(rules.max_steps, steps), _MAX_STEPS))

    @field_validator("perception")
    @classmethod
    def _default_to_odometry(cls, perception: Perception, info: ValidationInfo) -> Perception:
        world = info.data.get("world")
        if not world or world.goal_in_view or "goal_from" in perception.model_fields_set:
            return perception
        return perception.with_changes(goal_from="odometry")

    @model_validator(mode="after")
    def _check_goal_is_reachable(self) -> Self:
        nearest = self.world.goal.radius + max(x for x, _ in self.robot.outline)
        if not self.navigates and self.rules.goal_distance <= nearest:
            raise ValueError(
                f"rules.goal_distance: must exceed {nearest:.2f} m, where the robot hits the goal"
            )
        return self

    @model_validator(mode="after")
    def _check_world_is_cut_for_robot(self) -> Self:
        laser, top = self.robot.laser.height, self.robot.top
        if self.world.cut and not self.world.cut.fits(laser, top):
            raise ValueError(
                f"world: {self.world.name} was cut from its SDF file for a robot of other heights "
                f"than this one ({top:g} m, with the laser at {laser:g} m); give that file again"
            )
        return self

    @model_validator(mode="after")
    def _check_robot_suffices(self) -> Self:
        if self.navigates:
            if not self.robot.gate:
                raise ValueError(
                    f"robot: navigate needs drive and gate, which {self.robot.name} lacks"
                )
            return self
        if self.world.generate:
            raise ValueError(f"world: {self.world.name} is generated, {_NAVIGATE_ONLY}")
        if self.world.moving or self.world.goal.within:
            key = "moving" if self.world.moving else "goal.within"
            raise ValueError(f"world: {self.world.name} has {key}, {_NAVIGATE_ONLY}")
        if not self.robot.fitted_camera:
            raise ValueError(f"robot: {self.robot.name} has no camera, {_NAVIGATE_ONLY}")
        # The compiled loop counts the goal's pixels without an image, and must agree with one.
        if not self.perception.accepts(GOAL_HSV) or any(map(self.perception.accepts, SCENERY_HSV)):
            raise ValueError(
                f"perception: the colour range must hold the simulated goal's {list(GOAL_HSV)}, "
                "and nothing else in the scene"
            )
        if self.perception.strips > self.robot.camera.columns:
            raise ValueError("perception.strips: more strips than the camera has columns")
        if self.robot.laser.angle_increment > math.pi / self.perception.sectors:
            raise ValueError("perception.sectors: the laser has too few beams to fill them")
        return self
