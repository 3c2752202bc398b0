"""Gazebo behind the simulator interface, and the SDF and URDF that describe its scene."""
