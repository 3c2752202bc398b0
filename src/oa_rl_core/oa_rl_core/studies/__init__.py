"""Many trials at once, the statistics that compare them, and the reproduction of the thesis."""
