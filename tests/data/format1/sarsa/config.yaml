format_version: 1
transfer: pt_pr
replay: false
learner: sarsa
source: null
sim: embedded
episodes: 3
seed: 0
actions:
- [0.1, 0.1]
- [0.0, 0.1]
- [0.1, 0.0]
- [0.2, 0.2]
- [0.2, 0.1]
- [0.1, 0.2]
world:
  name: thesis
  goal:
    shape: cylinder
    at: [0.0, 0.0]
    radius: 0.2
    height: 0.8
  obstacles:
  - shape: cylinder
    at: [1.89, -0.65]
    radius: 0.13
    height: 0.35
  - shape: cylinder
    at: [0.33, -1.97]
    radius: 0.13
    height: 0.35
  - shape: cylinder
    at: [-1.65, 1.12]
    radius: 0.13
    height: 0.35
  - shape: cylinder
    at: [0.0, 2.0]
    radius: 0.13
    height: 0.35
  map: null
  starts:
  - [2.9, -1.0]
  - [0.5, -3.0]
  - [3.0, 1.0]
  - [-2.5, 1.7]
  - [-2.7, -1.5]
  - [2.7, 1.5]
  - [1.5, 2.6]
  - [0.5, 3.0]
  - [0.0, 3.0]
  - [-0.5, 3.0]
  distance: [3.0, 8.0]
  area: null
  random: null
  goal_in_view: true
robot:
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
  full_speed: 2.8
  laser: {x: 0.0, height: 0.3, beams: 361, field_of_view: 180.0, range_min: 0.05,
    range_max: 8.0, noise: 0.0}
  camera: {x: 0.0, height: 0.5, columns: 320, rows: 240, field_of_view: 58.0}
  drive: null
  gate: null
rules:
  decision_period: 0.5
  max_steps: 100
  goal_distance: 1.0
  rewards: {goal: 1.0, collision: -1.0, timeout: -1.0, step: 0.0}
perception:
  sectors: 11
  max_range: 8.0
  strips: 11
  goal_from: camera
  min_goal_pixels: 100
  goal_hsv_low: [150, 80, 50]
  goal_hsv_high: [175, 255, 255]
sarsa:
  hidden_units: 24
  gain: 0.2
  gamma: 1.0
  lambda: 0.9
  alpha: {start: 0.15, drop: 0.001, every: 10, floor: 0.01}
  epsilon: {start: 0.1, drop: 0.005, every: 10, floor: 0.1}
qlambda:
  hidden_units: 64
  reach: 0.6
  memory: []
  gamma: 0.97
  lambda: 0.6
  rate: {start: 0.002, drop: 4.0e-05, every: 10, floor: 0.0005}
  epsilon: {start: 0.4, drop: 0.05, every: 10, floor: 0.05}
  capacity: 200000
  updates: 32
  batch: 128
  averaging: 0.1
  action_gap: 0.3
own: {}
experience_replay: {capacity: 100, every: 10, episodes: 100, replace: random}
policy_transfer: {new_actions: copy, schedules: restart, mapping: null}
policy_reuse: {rule: tppps, temperature: 2.0}
adaptive: {window: 150, max_source_episodes: 5000}
abstraction: {prototypes: 24, rounds: 30, lessons: 500, half_life: 400.0}
source_training: {seeds: 1, actions: null, episodes: null}
