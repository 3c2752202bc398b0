# Clearpath's turtlebot4_bringup on Jazzy, with the Standard model; the Lite's laser is at x 0.004.
# Its republisher leaves hazard_detection out: enable that topic in its republisher.yaml.
robot: turtlebot4
command: {topic: cmd_vel, stamped: true}
command_timeout: {seconds: 0.5}
bumpers:
  - topic: hazard_detection
    type: irobot_create_msgs/msg/HazardDetectionVector
    fields: [detections]
    hazards: {1: a bumper is pressed, 2: a cliff is detected, 3: a wheel has stalled, 4: a wheel has dropped}
    continual: false
laser: {x: -0.04, yaw: 90}
