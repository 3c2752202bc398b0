# ruipaulorocha/rosaria2. Its own laser topic is named after the device, such as
# lms2xx_1_laserscan: if you use that, extend this preset and set laser.topic.
command: {topic: cmd_vel, stamped: false}
command_timeout: {seconds: 0.6}  # Fixed in the driver's source.
bumpers:
  - {topic: bumper_state, type: rosaria2/msg/BumperState, fields: [front_bumpers, rear_bumpers]}
