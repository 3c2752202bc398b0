"""The options that `oa-rl` and the launch files share, and what each means."""

HELP = {
    "actions": "2, 3 or 6 actions. Default: 6.",
    "transfer": "none (default), pt, pr, pt_pr, adaptive; or the thesis's r, r_pt, r_pr, r_pt_pr.",
    "replay": "Learn again from stored episodes. Default: off.",
    "learner": "The learning algorithm: sarsa.",
    "source": "The policy file or run to transfer from. Default: train one first.",
    "sim": "embedded or gazebo. Default: embedded for oa-rl, gazebo under launch.",
    "world": "A shipped world's name, or a YAML file.",
    "robot": "A shipped robot profile's name, or a YAML file.",
    "episodes": "How many episodes to play.",
    "seed": "Fixes every random draw. Default: 0.",
    "out": "The run's folder. Default: a new one under runs/.",
    "config": "A YAML file of settings, which the other options override.",
    "gui": "Open Gazebo's window.",
    "speed": "1 is real time, 2 twice as fast; 0 is unthrottled.",
    "policy": "A policy file, or a run's folder.",
}
TRAIN_OPTIONS = tuple(name for name in HELP if name != "policy")
EVAL_OPTIONS = ("policy", "sim", "world", "robot", "episodes", "seed", "gui", "speed")
