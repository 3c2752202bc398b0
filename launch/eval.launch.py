"""Watch a trained policy in real time: `ros2 launch oa_rl eval.launch.py policy:=FILE`."""

from launch import LaunchDescription

from oa_rl.launching import evaluation_description


def generate_launch_description() -> LaunchDescription:
    return evaluation_description()
