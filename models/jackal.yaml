# A Clearpath Jackal, with the Hokuyo UST-10 of the BARN challenge. Its controller allows 20 m/s^2,
# which its tyres do not: the accelerations, the delay and the noise are estimates.
name: jackal
outline: [[0.254, -0.215], [0.254, 0.215], [-0.254, 0.215], [-0.254, -0.215]]
height: 0.25
wheel_radius: 0.098
wheel_separation: 0.376
full_speed: 2
laser: {x: 0.055, height: 0.3, beams: 720, field_of_view: 270, range_min: 0.1, range_max: 30, noise: 0.01, rate: 40}
drive: {acceleration: 2.5, turn_acceleration: 286, delay: 0.08, variation: 0.2, delay_variation: 0.016}
gate: {margin: 0.03, max_speed: 2, max_turn_rate: 229}
