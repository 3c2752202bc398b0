"""Left-right symmetry: each decision also teaches its mirror image."""

import numpy as np

from oa_rl_core.config.task import TaskConfig
from oa_rl_core.qlambda.store import Steps


class Mirror:
    """It changes nothing where the robot, or its table of actions, is lopsided."""

    def __init__(self, task: TaskConfig) -> None:
        actions, outline = task.actions, set(task.robot.outline)
        sectors, size = task.perception.sectors, task.perception.state_size
        self._columns, self._actions = np.arange(size), np.arange(len(actions))
        if {(x, -y) for x, y in outline} == outline and all(a[::-1] in actions for a in actions):
            parts = np.split(self._columns, [sectors, size - 2])
            self._columns = np.concatenate([part[::-1] for part in parts])
            self._actions = np.array([actions.index(powers[::-1]) for powers in actions])

    def reflect(self, steps: Steps, rows: slice) -> None:
        steps.states[rows] = steps.states[rows][..., self._columns]
        steps.next_states[rows] = steps.next_states[rows][..., self._columns]
        steps.actions[rows] = self._actions[steps.actions[rows]]
