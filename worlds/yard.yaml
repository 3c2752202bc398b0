# A world that is new to a policy from the thesis's: other starts, and crates among the posts.
name: yard
goal: {at: [0, 0], radius: 0.2, height: 0.8}
obstacles:
  - {shape: box, at: [2.0, 0.3], size: [0.3, 0.3], yaw: 20, height: 0.35}
  - {shape: box, at: [-1.3, -1.5], size: [0.4, 0.25], yaw: -40, height: 0.35}
  - {shape: cylinder, at: [-0.9, 1.8], radius: 0.16, height: 0.35}
  - {shape: cylinder, at: [1.2, -1.7], radius: 0.13, height: 0.35}
starts:
  - [3.2, 0.4]
  - [2.2, 2.3]
  - [0.6, 3.1]
  - [-1.5, 2.8]
  - [-3.1, 0.6]
  - [-3.0, -1.0]
  - [-2.1, -2.4]
  - [0, -3.2]
  - [1.9, -2.6]
  - [2.9, -1.3]
