"""The obstacle-avoidance task, its embedded simulator and its learners. No ROS, no Gazebo."""

import gymnasium

gymnasium.register("OaRl-v0", entry_point="oa_rl_core.task.environment:OaRlEnv")
gymnasium.register("Maze-v0", entry_point="oa_rl_core.maze.environment:MazeEnv")
