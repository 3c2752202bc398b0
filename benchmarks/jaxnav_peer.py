"""Time JaxNav. It runs in an environment of its own, and imports nothing of the project.

It reads a scene as JSON, and its last line is the steps a second at each batch size, as JSON.
In its favour, nothing resets, and the loop over steps is compiled too.
"""

import json
import statistics
import sys

import jax
import jax.numpy as jnp
from jaxmarl.environments.jaxnav.jaxnav_env import JaxNav, State

from benchmarks.timing import ROUNDS, steady_rate

BATCHES = (1, 4, 32, 256)
STEPS_A_CALL = 256  # Of all robots together.


def first_states(scene: dict, batch: int) -> State:
    def state(grid: jax.Array, start: jax.Array, goal: jax.Array) -> State:
        no = jnp.zeros(1, bool)
        return State(
            pos=start[None],
            theta=jnp.zeros(1),
            vel=jnp.zeros((1, 2)),
            done=no,
            term=no,
            goal_reached=no,
            move_term=no,
            step=0,
            ep_done=False,
            goal=goal[None],
            map_data=grid,
            rew_lambda=0.5,
        )

    rows = jnp.arange(batch) % len(scene["grids"])
    return jax.vmap(state)(*(jnp.array(scene[key])[rows] for key in ("grids", "starts", "goals")))


def batch_rate(env: JaxNav, states: State) -> float:
    batch, key, action = len(states.pos), jax.random.key(0), {"agent_0": jnp.array([0.3, 0.1])}
    steps = STEPS_A_CALL // batch

    def step(states: State, _: None) -> tuple[State, tuple]:
        observed, states, paid, *_ = jax.vmap(lambda one: env.step_env(key, one, action))(states)
        return states, (observed, paid)  # What is not returned would never be computed.

    play = jax.jit(lambda states: jax.lax.scan(step, states, length=steps))

    def drive() -> int:
        jax.block_until_ready(play(states))
        return steps * batch

    _, (observed, _) = jax.block_until_ready(play(states))  # Compiles.
    assert observed["agent_0"][..., : env.lidar_num_beams].std() > 0.01, "the laser sees nothing"
    return statistics.median(steady_rate(drive, 0.3) for _ in range(ROUNDS))


def main() -> None:
    scene = json.load(sys.stdin)
    size, outline = len(scene["grids"][0]), jnp.array(scene["outline"])
    env = JaxNav(
        num_agents=1,
        map_id="Grid-Rand-Poly",
        map_params={"map_size": (size, size), "cell_size": scene["cell"], "agent_coords": outline},
        **scene["settings"],
    )
    print(json.dumps({batch: batch_rate(env, first_states(scene, batch)) for batch in BATCHES}))


if __name__ == "__main__":
    main()
