# grupo-avispa/pioneer_ros2. Its bring-up file sets drive.velocity_timeout to 50 s, which the
# preflight check refuses: set it to 500.
robot: pioneer3dx
command: {topic: cmd_vel, stamped: true}
command_timeout: {node: aria, parameter_ms: drive.velocity_timeout}
bumpers:
  - {topic: front_bumper, type: pioneer_msgs/msg/BumperState, fields: [bumpers]}
  - {topic: rear_bumper, type: pioneer_msgs/msg/BumperState, fields: [bumpers]}
