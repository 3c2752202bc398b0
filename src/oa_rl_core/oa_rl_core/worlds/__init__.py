"""Checks on worlds, and the sampling of each episode's start, goal and obstacles."""
