"""The controller contract, and the one Python loop that plays a controller."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

from oa_rl_core.config.task import TaskConfig
from oa_rl_core.geometry import Pose
from oa_rl_core.perception.state import AT_REST
from oa_rl_core.simulation.interface import Episode
from oa_rl_core.task.rules import Outcome


class Command(NamedTuple):
    speed: float = 0.0  # In m/s.
    turn_rate: float = 0.0  # In rad/s, counter-clockwise.
    action: int = 0  # If the command is from a table of actions: its row, and its wheel powers.
    powers: tuple[float, float] = AT_REST


def table_commands(task: TaskConfig) -> list[Command]:
    """The command that each of the task's actions stands for."""
    return [Command(*task.robot.velocity(*row), n, row) for n, row in enumerate(task.actions)]


class Step(NamedTuple):
    """The situation at an episode's start, or after a command."""

    readings: Any  # What the task gives its controllers. The thesis task gives the state.
    pose: Pose  # The true one, which only scores and rewards may use.
    reward: float = 0.0
    outcome: Outcome = Outcome.RUNNING
    command: Command | None = None  # The one that led here.


class Controller(ABC):
    """Readings in, speed and turn rate out. Only one that learns needs more than `command`."""

    @abstractmethod
    def command(self, readings: Any) -> Command: ...

    def begin_episode(self, number: int, start: Step) -> None:
        """Forget any episode that was under way."""

    def observe(self, step: Step) -> None:
        """Receive the result of the last command."""

    def end_episode(self, outcome: Outcome) -> None:
        """The last step observed has ended the episode."""


class Environment(Protocol):
    def begin_episode(self, episode: Episode) -> Step: ...

    def advance(self, command: Command) -> Step: ...


def play_episode(
    environment: Environment, controller: Controller, episode: Episode
) -> Iterator[Step]:
    """Yield the start, and then the step after each command."""
    step = environment.begin_episode(episode)
    controller.begin_episode(episode.number, step)
    yield step
    while step.outcome == Outcome.RUNNING:
        step = environment.advance(controller.command(step.readings))
        controller.observe(step)
        yield step
    controller.end_episode(step.outcome)
