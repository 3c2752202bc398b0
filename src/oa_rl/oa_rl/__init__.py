"""The command line and the launch files: where the core, the nodes and Gazebo are put together."""
