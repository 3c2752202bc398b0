name: rover
size: [0.5, 0.4]   # Length and width in metres, centred on the middle of the axle.
height: 0.3
max_speed: 0.5     # Metres a second.
max_turn_rate: 90  # Degrees a second.
laser: {x: 0.15, field_of_view: 270, beams: 541, range_max: 10, rate: 10}
drive: {acceleration: 0.5, turn_acceleration: 100, delay: 0.15}
