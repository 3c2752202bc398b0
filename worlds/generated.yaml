# A fresh world for each episode of the navigate task, of any of the four kinds.
name: generated
generate: [caves, flats, corridors, halls]
