"""The obstacle-avoidance task, its embedded simulator and its learners. No ROS, no Gazebo."""

import gymnasium

# The environment checks its own input and call order, so these wrappers would only slow it.
gymnasium.register(
    "OaRl-v0", "oa_rl_core.task.environment:OaRlEnv", order_enforce=False, disable_env_checker=True
)
gymnasium.register(
    "Navigate-v0",
    "oa_rl_core.task.navigate.environments:NavigateEnv",
    vector_entry_point="oa_rl_core.task.navigate.environments:NavigateVectorEnv",
    order_enforce=False,
    disable_env_checker=True,
)
gymnasium.register("Maze-v0", entry_point="oa_rl_core.maze.environment:MazeEnv")
