"""What a training loop or the agent node needs of an agent."""

from typing import Any, Protocol

from numpy.typing import NDArray

from oa_rl_core.arrays import Singles
from oa_rl_core.learning.policy import Policy
from oa_rl_core.task.rules import Outcome

Snapshot = dict[str, NDArray[Any]]


class Agent(Protocol):
    """An episode is `act`, `observe`, `act`, `observe`, ... and then `end_episode`."""

    @property
    def follows_source(self) -> bool:
        """Whether a source policy drives the episode under way."""

    def act(self, state: Singles) -> int: ...

    def observe(self, reward: float, state: Singles) -> None:
        """Take in what the last action led to."""

    def end_episode(self, outcome: Outcome) -> None: ...

    def abandon_episode(self) -> None:
        """Forget the episode under way, if there is one: it was cut short from outside."""

    def values(self, state: Singles) -> Singles:
        """What each action is thought to be worth, for people to look at."""

    def policy(self) -> Policy:
        """What has been learned, as it is stored and deployed."""

    def save(self) -> Snapshot:
        """Everything that changes from one episode to the next."""

    def restore(self, snapshot: Snapshot) -> None: ...
