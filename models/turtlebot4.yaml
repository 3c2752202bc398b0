# A Clearpath TurtleBot 4 with the RPLIDAR A1, at its slowest rate. The outline encloses its round
# body. The laser is mounted turned by 90 degrees, which a scan's angle_min must include. The
# height, the delay, the variation and the noise are estimates.
name: turtlebot4
outline:
  - [0.171, -0.046]
  - [0.171, 0.046]
  - [0.125, 0.125]
  - [0.046, 0.171]
  - [-0.046, 0.171]
  - [-0.125, 0.125]
  - [-0.171, 0.046]
  - [-0.171, -0.046]
  - [-0.125, -0.125]
  - [-0.046, -0.171]
  - [0.046, -0.171]
  - [0.125, -0.125]
height: 0.351
wheel_radius: 0.036
wheel_separation: 0.233
full_speed: 0.306
laser: {x: -0.04, height: 0.193, beams: 640, field_of_view: 359.44, range_min: 0.164, range_max: 12, noise: 0.01, rate: 5.5}
drive: {acceleration: 0.9, turn_acceleration: 441, delay: 0.1, variation: 0.1, delay_variation: 0.05}
gate: {margin: 0.03, max_speed: 0.306, max_turn_rate: 108}
