task: navigate
format_version: 1
transfer: none
learner: ppo
source: null
sim: embedded
steps: 4000
seed: 0
world:
  name: unnamed
  goal:
    shape: cylinder
    at: [3.0, 0.0]
    radius: 0.2
    height: 0.8
  obstacles:
  - height: 0.8
    shape: box
    at: [1.5, 1.0]
    size: [1.0, 1.0]
    yaw: 0.0
  map: null
  starts:
  - [0.0, 0.0]
  distance: [3.0, 8.0]
  area: null
  random: null
  goal_in_view: true
robot:
  name: jackal
  outline:
  - [0.254, -0.215]
  - [0.254, 0.215]
  - [-0.254, 0.215]
  - [-0.254, -0.215]
  height: 0.25
  wheel_radius: 0.098
  wheel_separation: 0.376
  full_speed: 2.0
  laser: {x: 0.055, height: 0.3, beams: 720, field_of_view: 270.0, range_min: 0.1,
    range_max: 30.0, noise: 0.01, rate: 40.0}
  drive: {acceleration: 2.5, turn_acceleration: 286.0, delay: 0.08, variation: 0.2,
    delay_variation: 0.016}
  gate: {margin: 0.03, max_speed: 2.0, max_turn_rate: 229.0}
navigation:
  goal_tolerance: 0.25
  max_speed: null
  dropped_beams: 0.01
  position_error: 0.02
  heading_error: 0.3
  slowest_limit: 0.2
  rewards: {progress: 0.04, step: -0.01, goal: 1.0, collision: -3.0, crowding: -0.015,
    slowed: -0.01, jerk: -0.004}
ppo: {hidden_units: 8, robots: 4, rollout: 16, epochs: 2, batch: 2048, gamma: 0.99,
  gae_lambda: 0.9, clip: 0.2, rate: 0.002}
