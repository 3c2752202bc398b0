format_version: 1
transfer: none
replay: false
learner: qlambda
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
  name: random
  goal:
    shape: cylinder
    at: [0.0, 0.0]
    radius: 0.2
    height: 0.8
  obstacles: []
  map: null
  starts: []
  distance: [3.0, 4.0]
  area: null
  random:
    count: [4, 12]
    in_the_way: 1
    shapes: [cylinder, box]
    size: [0.2, 0.6]
    height: [0.35, 0.35]
    spread: 2.0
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
  hidden_units: 8
  reach: 0.6
  memory: [0.5]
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
source_training: {seeds: 4, actions: null, episodes: null}
