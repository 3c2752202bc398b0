# Clearpath's clearpath_common on Jazzy. Give the robot's namespace at launch.
robot: jackal
command: {topic: cmd_vel, stamped: true}
command_timeout: {seconds: 0.5}
odometry: platform/odom/filtered
emergency_stop: platform/emergency_stop
joysticks: [joy_teleop/cmd_vel, rc_teleop/cmd_vel]
laser: {topic: sensors/lidar2d_0/scan, no_return: nan}  # As a Hokuyo's urg_node gives it.
