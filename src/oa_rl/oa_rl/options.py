"""The options that `oa-rl` and the launch files share, and what each means."""

PRESETS = "rosaria2, pioneer_ros2, turtlebot3, turtlebot4, jackal, or a preset's YAML file"
HELP = {
    "task": (
        "thesis (find a pink cylinder by camera) or navigate (drive to a position in a building). "
        "Default: thesis."
    ),
    "steps": (
        "How many steps of 0.1 s the navigate task trains for. "
        "Default: 6 million, which takes up to five minutes."
    ),
    "actions": "How many actions the robot has in the thesis task: 2, 3 or 6. Default: 6.",
    "transfer": (
        "How an earlier policy, the source, helps: pt (start from its weights), pr (let it drive "
        "some episodes), pt_pr (both), adaptive (choose the moment for each), abstract (guide by "
        "rules made from it), or none. The thesis's names r, r_pt, r_pr and r_pt_pr also turn "
        "replay on, and base is none without replay. Default: none."
    ),
    "replay": "Store episodes and learn from them again (experience replay). Default: off.",
    "learner": (
        "The learning algorithm: sarsa, qlambda or one that you have installed; "
        "or ppo, which is the only one for the navigate task. Default: sarsa."
    ),
    "source": (
        "The policy to transfer from: a file, a run's folder or a shipped policy's name. "
        "Without it, the thesis task trains one first."
    ),
    "sim": (
        "The simulator: embedded (built in, and fast) or gazebo. "
        "Default: embedded for oa-rl, and gazebo for the launch files."
    ),
    "world": (
        "A shipped world (thesis, yard, random, generated, flats, office or crowd), "
        "or a file: a world's YAML, a ROS map's YAML, or SDF."
    ),
    "robot": (
        "A shipped robot (thesis, pioneer3dx, jackal, turtlebot3_burger or turtlebot4), "
        "or the YAML file that describes yours."
    ),
    "episodes": "How many episodes to play. An episode is one attempt to reach the goal.",
    "seed": "The seed for all random numbers. Default: 0.",
    "out": "The folder to write the run to. Default: a new one under runs/.",
    "config": "A YAML file of settings. The other options override it.",
    "resume": "The folder of a stopped run, to continue from its last checkpoint.",
    "gui": "Open Gazebo's window.",
    "speed": "The simulation's pace: 1 is real time, 2 twice as fast, and 0 as fast as possible.",
    "rviz": "Open RViz.",
    "record": "Record a ROS bag (MCAP) in the run's folder, or under runs/ if there is no run.",
    "tensorboard": "Log learning curves for TensorBoard in the run's folder.",
    "driver": f"The preset that names the topics of the robot's ROS driver: {PRESETS}.",
    "learn": "Continue to train a thesis policy on the robot, and save it as a new run.",
    "namespace": "The ROS namespace of the robot's driver. Default: /.",
    "policy": (
        "A policy file, a run's folder, a shipped policy's name (such as navigate-jackal), "
        "or one of the classical planners dwa and mppi."
    ),
    "max_speed": (
        "The speed limit in m/s, for the navigate task. "
        "Default: 0.5, or the robot's own limit if that is lower."
    ),
    "keepout": (
        "The YAML file of a keep-out mask in Nav2's format, "
        "which marks where the robot must not go. For the navigate task."
    ),
    "progress_timeout": (
        "In the navigate task, a goal fails after this many seconds without progress. Default: 30."
    ),
    "watchdog": (
        "Start the watchdog, which stops a robot whose driver has no command time-out of its own. "
        "Give false if you run it on the robot's computer. Default: true."
    ),
    "use_sim_time": "Take the time from the topic /clock, for a robot in another simulator.",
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
