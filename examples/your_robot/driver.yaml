robot: rover
command: {topic: cmd_vel, stamped: true}  # TwistStamped; false means Twist.
command_timeout: {seconds: 0.5}           # The driver stops this long after its last command.
odometry: odom
laser: {topic: scan}
