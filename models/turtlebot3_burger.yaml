# A ROBOTIS TurtleBot3 Burger with the LDS-01. The outline includes the wheels. The acceleration is
# the lowest of its makers' figures; the delay and the variation are estimates.
name: turtlebot3_burger
outline: [[0.038, -0.089], [0.038, 0.089], [-0.033, 0.089], [-0.102, 0.07], [-0.102, -0.07], [-0.033, -0.089]]
height: 0.192
wheel_radius: 0.033
wheel_separation: 0.16
full_speed: 0.22
laser: {x: -0.032, height: 0.182, beams: 360, field_of_view: 359, range_min: 0.12, range_max: 3.5, noise: 0.01, rate: 5}
drive: {acceleration: 1, turn_acceleration: 183, delay: 0.1, variation: 0.1, delay_variation: 0.05}
gate: {margin: 0.03, max_speed: 0.22, max_turn_rate: 162}
