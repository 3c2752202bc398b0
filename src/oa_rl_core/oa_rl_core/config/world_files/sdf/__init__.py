"""Read the obstacles out of an SDF world."""
