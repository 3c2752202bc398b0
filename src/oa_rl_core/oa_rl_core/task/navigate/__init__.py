"""The navigate task: follow a planned route to a place, with continuous speed and turn rate."""
