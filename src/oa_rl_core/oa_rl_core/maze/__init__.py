"""Faudzi's setting: a small maze seen through a camera, and a table that learns it."""
