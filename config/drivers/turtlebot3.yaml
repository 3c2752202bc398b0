# ROBOTIS's turtlebot3_bringup on Jazzy, with a Burger. On Humble, commands are not stamped.
robot: turtlebot3_burger
command: {topic: cmd_vel, stamped: true}
command_timeout: {seconds: 0}  # It keeps its last command for ever.
laser: {no_return: 0}
