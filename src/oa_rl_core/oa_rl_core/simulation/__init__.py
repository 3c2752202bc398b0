"""The simulator interface, and the embedded simulator behind it."""
