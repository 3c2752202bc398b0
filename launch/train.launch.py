"""Train through the ROS 2 nodes: `ros2 launch oa_rl train.launch.py actions:=6 transfer:=pt_pr`."""

from launch import LaunchDescription

from oa_rl.launching import training_description


def generate_launch_description() -> LaunchDescription:
    return training_description()
