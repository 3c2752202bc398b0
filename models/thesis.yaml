# The Pioneer 3-DX as Miriti (2014) simulated it. Metres and degrees; x forward and y left of the
# middle of the axle.
name: thesis
outline:
  - [0.2, -0.09]
  - [0.2, 0.09]
  - [0.1, 0.2]
  - [-0.17, 0.2]
  - [-0.3, 0.09]
  - [-0.3, -0.09]
  - [-0.17, -0.2]
  - [0.1, -0.2]
height: 0.237
wheel_radius: 0.0975
wheel_separation: 0.313
full_speed: 2.8  # Fitted: see docs/reproduction.md.
laser: {x: 0, height: 0.3, beams: 361, field_of_view: 180, range_min: 0.05, range_max: 8}
camera: {x: 0, height: 0.5, columns: 320, rows: 240, field_of_view: 58}
