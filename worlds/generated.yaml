# A fresh world for each episode of the navigate task. A kind that is listed twice comes twice as often.
name: generated
generate: [caves, flats, corridors, halls, offices, crowds, crowds, crowds]
