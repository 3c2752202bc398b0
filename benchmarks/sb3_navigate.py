"""Stable-Baselines3's PPO on the navigate task, as a practised user would set it up."""

from typing import Any

import numpy as np
import torch
from gymnasium.spaces import Box
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnv

from oa_rl_core.config.navigation import LAYOUT
from oa_rl_core.config.run import RunConfig
from oa_rl_core.learning.ppo.network import ActorCritic
from oa_rl_core.task.navigate.environments import RobotBatch
from oa_rl_core.task.rules import Outcome


class CompiledVecEnv(VecEnv):
    """The batch that `ppo` learns on. Gymnasium's vector form resets a step too late for PPO."""

    def __init__(self, config: RunConfig) -> None:
        self._batch, self._seed = RobotBatch(config, config.ppo.robots), config.seed
        super().__init__(config.ppo.robots, Box(*LAYOUT.bounds()), Box(-1, 1, (2,), np.float32))

    def reset(self) -> np.ndarray:
        self._batch.reset(self._seed)
        return self._batch.observations.copy()

    def step_async(self, actions: np.ndarray) -> None:
        self._batch.step(actions)

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[dict]]:
        batch = self._batch
        outcomes, rewards = batch.reports[:, 0], batch.reports[:, 1].astype(np.float32)
        has_ended, infos = outcomes != Outcome.RUNNING.value, [{} for _ in outcomes]
        for row in np.flatnonzero(has_ended):
            infos[row]["terminal_observation"] = batch.observations[row].copy()
            infos[row]["TimeLimit.truncated"] = outcomes[row] == Outcome.TIMEOUT.value
        batch.begin_next_episodes(has_ended)
        return batch.observations.copy(), rewards, has_ended, infos

    def get_attr(self, attr_name: str, indices: Any = None) -> list[None]:
        return [None] * self.num_envs  # It is asked only for the render mode.

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [False] * self.num_envs

    def set_attr(self, *_: Any, **__: Any) -> None:
        raise NotImplementedError

    def env_method(self, *_: Any, **__: Any) -> list[Any]:
        raise NotImplementedError

    def close(self) -> None:
        pass


def tuned_ppo(config: RunConfig) -> PPO:
    """With the settings under `config.ppo`, and with a first policy that leans forward."""
    ours = config.ppo
    model = PPO(
        "MlpPolicy",
        CompiledVecEnv(config),
        learning_rate=ours.rate,
        n_steps=ours.rollout,
        batch_size=ours.batch,
        n_epochs=ours.epochs,
        gamma=ours.gamma,
        gae_lambda=ours.gae_lambda,
        clip_range=ours.clip,
        policy_kwargs={
            "net_arch": [ours.hidden_units] * 2,
            "activation_fn": torch.nn.ReLU,
            "log_std_init": float(np.log(0.5)),
        },
        seed=config.seed,
        device="cpu",
    )
    model.policy.action_net.bias.data[0] = 0.3  # Leaning forward, it learns to arrive sooner.
    # Its own schedule would begin again with each call of `learn`.
    model.lr_schedule = lambda _: ours.rate * max(0.0, 1 - model.num_timesteps / config.steps)
    return model


def begin_as_ours(model: PPO) -> None:
    """Give it the first policy of `ppo`, which steers for the route."""
    first, _, second, _ = model.policy.mlp_extractor.policy_net
    ours = ActorCritic(first.out_features)
    first.load_state_dict(ours.first.state_dict())
    second.load_state_dict(ours.second.state_dict())
    means = {name: tensor[:2] for name, tensor in ours.output.state_dict().items()}
    model.policy.action_net.load_state_dict(means)
