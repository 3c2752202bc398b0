"""What the robot looks like, for Gazebo and RViz alike."""
