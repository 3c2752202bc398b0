"""Drive a physical robot: `ros2 launch oa_rl deploy.launch.py policy:=FILE driver:=PRESET`."""

from launch import LaunchDescription

from oa_rl.launching import deployment_description


def generate_launch_description() -> LaunchDescription:
    return deployment_description()
