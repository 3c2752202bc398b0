"""Shortest paths over grids."""
