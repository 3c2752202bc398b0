"""The options that `oa-rl` and the launch files share, and what each means."""

PRESETS = "rosaria2, pioneer_ros2, turtlebot3, turtlebot4, jackal, or a preset's YAML file"
HELP = {
    "task": "thesis (default), or navigate.",
    "steps": "How many steps a navigator trains for. Default: about five minutes' worth.",
    "actions": "2, 3 or 6 actions. Default: 6.",
    "transfer": "none (default), pt, pr, pt_pr, adaptive, abstract; or r, r_pt, r_pr, r_pt_pr.",
    "replay": "Learn again from stored episodes. Default: off.",
    "learner": "sarsa (default), qlambda, ppo for navigate, or an installed learner of your own.",
    "source": "The policy file or run to transfer from. Default: train one first.",
    "sim": "embedded or gazebo. Default: embedded for oa-rl, gazebo under launch.",
    "world": "A shipped world's name, a YAML file, a ROS map or an SDF file.",
    "robot": "A shipped robot profile's name, or a YAML file.",
    "episodes": "How many episodes to play.",
    "seed": "Fixes every random draw. Default: 0.",
    "out": "The run's folder. Default: a new one under runs/.",
    "config": "A YAML file of settings, which the other options override.",
    "resume": "A run's folder, to go on from its last checkpoint.",
    "gui": "Open Gazebo's window.",
    "speed": "1 is real time, 2 twice as fast; 0 is unthrottled.",
    "rviz": "Open RViz.",
    "record": "Write an MCAP bag: in the run's folder, or else under runs/.",
    "tensorboard": "Log curves for TensorBoard, in the run's folder.",
    "driver": f"{PRESETS}.",
    "learn": "Go on learning on the robot, and save to a new run.",
    "namespace": "The namespace of the robot's driver. Default: /.",
    "policy": "A policy file, a run's folder, or a shipped policy's name; or dwa or mppi.",
    "max_speed": "A navigator's speed limit in m/s. Default: 0.5, or the robot's if that is lower.",
    "keepout": "The YAML file of a keep-out mask in Nav2's format, for a navigator.",
    "progress_timeout": "Seconds without progress, after which a goal fails. Default: 30.",
    "watchdog": "false if the watchdog runs on the robot's own computer. Default: true.",
    "use_sim_time": "Follow the topic /clock, as for a robot in another simulator.",
}
_EVERYWHERE = ("robot", "episodes", "seed", "rviz", "record")
_SIMULATED = (*_EVERYWHERE, "sim", "world", "gui", "speed")
_LEARNING = ("actions", "transfer", "replay", "learner", "source")
TRAIN_OPTIONS = (*_LEARNING, "out", "config", "resume", "tensorboard", *_SIMULATED)
NAVIGATOR_OPTIONS = ("max_speed", "keepout", "progress_timeout")
EVAL_OPTIONS = ("policy", *NAVIGATOR_OPTIONS, *_SIMULATED)
DEPLOY_OPTIONS = (
    "policy",
    "driver",
    "learn",
    "out",
    "namespace",
    "watchdog",
    "use_sim_time",
    *NAVIGATOR_OPTIONS,
    *_EVERYWHERE,
)
LAUNCH_OPTIONS = {"train": TRAIN_OPTIONS, "eval": EVAL_OPTIONS, "deploy": DEPLOY_OPTIONS}
