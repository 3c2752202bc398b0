"""Read a world from the files that people have: YAML, ROS maps and SDF."""
