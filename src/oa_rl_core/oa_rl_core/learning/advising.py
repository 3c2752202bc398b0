"""A learner that a source policy drives in some episodes, by advising it."""

from abc import abstractmethod

from oa_rl_core.arrays import Singles
from oa_rl_core.config.run import RunConfig
from oa_rl_core.learning.agent import Agent, Snapshot, nest, unnest
from oa_rl_core.learning.mapping import map_actions
from oa_rl_core.learning.policy import Policy
from oa_rl_core.learning.resizing import state_map
from oa_rl_core.learning.reuse import SOURCE
from oa_rl_core.streams import seed_streams


class AdvisedAgent(Agent):
    """A subclass decides who drives. The source may have other actions, sectors and strips."""

    def __init__(self, config: RunConfig, learner: Agent, source: Policy | None) -> None:
        self._learner = learner
        self._streams = seed_streams(config.seed)
        self._driver: int | None = None  # None between episodes.
        task = source.task if source else config
        self._to_source = state_map(config.perception, task.perception)
        self._own_actions = map_actions(task.actions, config.actions)
        # A learner that began from the source's weights has counted its episodes already.
        self._source_episodes = source.episodes if source and not config.copies_source else 0

    @property
    def follows_source(self) -> bool:
        return self._driver == SOURCE

    @property
    def updates(self) -> int:
        return self._learner.updates

    def observe(self, reward: float, state: Singles) -> None:
        self._learner.observe(reward, state)

    def abandon_episode(self) -> None:
        self._learner.abandon_episode()
        self._driver = None

    def values(self, state: Singles) -> Singles:
        return self._learner.values(state)

    def policy(self) -> Policy:
        return self._learner.policy().charged(self._source_episodes)

    def save(self) -> Snapshot:
        own = {name: array.copy() for name, array in self._changing_arrays().items()}
        return own | {"streams": self._streams.copy()} | nest("learner", self._learner.save())

    def restore(self, snapshot: Snapshot) -> None:
        self._learner.restore(unnest("learner", snapshot))
        for name, array in (self._changing_arrays() | {"streams": self._streams}).items():
            array[...] = snapshot[name]

    def _advice(self, source: Agent, state: Singles) -> int:
        return self._own_actions[source.act(state @ self._to_source)]

    @abstractmethod
    def _changing_arrays(self) -> Snapshot:
        """The subclass's own state between episodes."""
