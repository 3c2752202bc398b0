"""What a training loop or the agent node needs of an agent."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

from numpy.typing import NDArray

from oa_rl_core.arrays import Singles
from oa_rl_core.config.run import RunConfig
from oa_rl_core.errors import InputError
from oa_rl_core.learning.policy import Policy
from oa_rl_core.streams import Streams
from oa_rl_core.task.compiled_step import CompiledTask
from oa_rl_core.task.episodes import Episodes
from oa_rl_core.task.rules import Outcome

Snapshot = dict[str, NDArray[Any]]


class Switch(NamedTuple):
    """A moment at which an agent began to transfer from its source, or to reuse it."""

    switch: str
    episode: int  # How many episodes of the target task had ended.
    source_episodes: int
    earlier_pct: float  # Success in the two windows that were compared.
    recent_pct: float


class Agent(ABC):
    """An episode is `act`, `observe`, `act`, `observe`, ... and then `end_episode`.

    The defaults are those of an agent that takes its best action and never learns.
    """

    is_compiled = False  # Whether it has `play_compiled`.
    takes_lessons = False  # Whether it has `take_lessons`.
    # For an agent that learns a source task first, and decides for itself when to transfer.
    learned_source: Policy | None = None
    transfer_switches: Sequence[Switch] = ()

    @abstractmethod
    def values(self, state: Singles) -> Singles:
        """Return the estimated value of each action."""

    @abstractmethod
    def policy(self) -> Policy:
        """What has been learned, as it is stored and deployed."""

    def act(self, state: Singles, advised: int | None = None) -> int:
        """Choose an action; or take the one `advised`, and learn from it as from any other."""
        return int(self.values(state).argmax()) if advised is None else advised

    def observe(self, reward: float, state: Singles) -> None:
        """Receive the reward and the state that followed the last action."""

    def end_episode(self, outcome: Outcome) -> None:
        """The last state observed has ended the episode."""

    def abandon_episode(self) -> None:
        """Forget the episode under way, if there is one: it was cut short from outside."""

    def save(self) -> Snapshot:
        """Copies of everything that changes from one episode to the next."""
        return {}

    def restore(self, snapshot: Snapshot) -> None:
        """Go back to what `save` returned."""

    def reason(self, state: Singles) -> str:
        """Explain its action in that state, or return an empty string."""
        return ""

    def play_compiled(self, task: CompiledTask, first: int, episodes: Episodes) -> None:
        """Fill in `episodes`, numbered from `first`, without returning to Python."""

    def take_lessons(self, advice: Any, lessons: int, streams: Streams) -> None:
        """Learn to prefer the actions in an `AdviceBuffer`."""

    @property
    def steps_done(self) -> tuple[int, int] | None:
        """How many steps it has played, and is to play, if it trains by steps and not episodes."""
        return None

    @property
    def source_task_batch(self) -> int:
        """How many episodes of its source task it is sure to play next; 0 in the target task."""
        return 0

    @property
    def follows_source(self) -> bool:
        """Whether a source policy is the acting policy in this episode."""
        return False

    @property
    def updates(self) -> int:
        """How many learning steps it has made, if it counts them."""
        return 0


class Learner(Agent):
    """An agent that `learner` can name. Its policies carry that name as their kind."""

    torch_threads: int | None = None  # Fix it, if the number of cores would change the result.

    def __init__(self, config: RunConfig, source: Policy | None = None) -> None:
        """Start from `source`, a policy of this learner's kind, or else from scratch."""
        self.config = config

    @classmethod
    def greedy(cls, config: RunConfig, policy: Policy) -> Agent:
        """An agent that follows `policy`, and neither explores nor learns."""
        return _Greedy(cls(config, policy))

    @classmethod
    def gentle_settings(cls, policy: Policy) -> dict[str, Any]:
        """Settings with which to go on from `policy` on a robot: small steps, little exploring."""
        return {}


class BatchLearner(Learner):
    """A learner that plays its own batch of robots, for `config.steps` steps in all."""

    chunk = 1

    def values(self, state: Singles) -> Singles:
        raise InputError("a navigator's actions are continuous, so they have no table of values")

    @abstractmethod
    def play(self, count: int, first: int = 0) -> Episodes:
        """Play and learn once, and return the episodes that ended meanwhile, however many."""


class _Greedy(Agent):
    def __init__(self, learner: Learner) -> None:
        self._learner = learner

    def values(self, state: Singles) -> Singles:
        return self._learner.values(state)

    def policy(self) -> Policy:
        return self._learner.policy()


def nest(prefix: str, snapshot: Snapshot) -> Snapshot:
    """Prefix an inner agent's array names, so that they cannot clash with its wrapper's."""
    return {f"{prefix}.{name}": array for name, array in snapshot.items()}


def unnest(prefix: str, snapshot: Snapshot) -> Snapshot:
    start = f"{prefix}."
    return {k.removeprefix(start): array for k, array in snapshot.items() if k.startswith(start)}
