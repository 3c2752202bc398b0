# A physical Pioneer 3-DX with both bumper rings. The outline and wheels follow its manual and ARIA's
# parameters, and the accelerations are the firmware's defaults. The delay, the noise and the
# sensors' heights are estimates: measure your own.
name: pioneer3dx
outline:
  - [0.21, -0.09]
  - [0.21, 0.09]
  - [0.11, 0.2125]
  - [-0.17, 0.2125]
  - [-0.301, 0.09]
  - [-0.301, -0.09]
  - [-0.17, -0.2125]
  - [0.11, -0.2125]
height: 0.237
wheel_radius: 0.0975
wheel_separation: 0.33
full_speed: 1.6
laser: {x: 0.02, height: 0.3, beams: 361, field_of_view: 180, range_min: 0.05, range_max: 8, noise: 0.01}
camera: {x: 0, height: 0.5, columns: 320, rows: 240, field_of_view: 58}
drive: {acceleration: 0.3, turn_acceleration: 100, delay: 0.15, variation: 0.1, delay_variation: 0.1}
gate: {margin: 0.03, max_speed: 0.4, max_turn_rate: 60}
