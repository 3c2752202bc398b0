"""`ppo` against Stable-Baselines3's PPO on two cores: steps a second, and the race to 95% on BARN.

Ours is timed as a process, from its start to its report. The other has its default settings, and is
timed over whole rollouts with their updates, once it is set up. The race needs a clone of
the-barn-challenge in the folder that OA_RL_BARN names; `barn_race` has its rules.
"""

import argparse
import contextlib
import functools
import os
import tempfile

import torch
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import SubprocVecEnv, VecEnv

from benchmarks.barn_race import race
from benchmarks.caves import caves, irsim_obstacles, training_robot
from benchmarks.commands import OA_RL, cost
from benchmarks.irsim_task import IrsimTask
from benchmarks.timing import on_cores, processor, show, steady_rate
from oa_rl_core.config.navigation import PpoSettings

CORES = 2
ROLLOUTS = 600  # About a minute.
PEER_SECONDS = 20


def our_rate(rollouts: int) -> float:
    steps = rollouts * PpoSettings().robots * PpoSettings().rollout
    with tempfile.TemporaryDirectory() as out:
        options = "--task", "navigate", "--robot", "jackal", "--steps", steps, "--out", out
        return steps / cost(*OA_RL, "train", *options).seconds


def peer_rate(envs: VecEnv) -> float:
    with contextlib.closing(envs):
        model = PPO("MlpPolicy", envs, seed=0, device="cpu")

        def learn() -> int:
            before = model.num_timesteps
            return model.learn(1, reset_num_timesteps=False).num_timesteps - before

        envs.reset()
        return steady_rate(learn, PEER_SECONDS)


def irsim_envs() -> VecEnv:
    """A process for each core, since IR-SIM's step costs far more than passing it on."""
    robot = training_robot()
    scenes = [(cave.starts[0], cave.goal.at, irsim_obstacles(cave)) for cave in caves(CORES)]
    return SubprocVecEnv([functools.partial(IrsimTask, robot, *scene) for scene in scenes])


def rates() -> None:
    our_rate(1)  # Fills the compile cache.
    ours = our_rate(ROLLOUTS)
    show("ppo against Stable-Baselines3 on IR-SIM", ours, peer_rate(irsim_envs()), "steps/s")
    envs = make_vec_env("oa_rl_core:Navigate-v0", 8, seed=0, env_kwargs={"robot": "jackal"})
    show("ppo against Stable-Baselines3 on eight of ours", ours, peer_rate(envs), "steps/s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("rates", "race"))
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2], help="For the race.")
    options = parser.parse_args()
    print(processor(), flush=True)
    torch.set_num_threads(1)  # The batches are small, and the simulators want the other core.
    with on_cores(CORES):
        if options.only != "race":
            rates()
        if options.only == "rates":
            return
        if clone := os.environ.get("OA_RL_BARN"):
            race(clone, options.seeds)
        else:
            print("BARN left out: name a clone of the-barn-challenge in OA_RL_BARN")


if __name__ == "__main__":
    main()
