# The scene of Miriti (2014), in metres. The starts are the thesis's; the shapes are this project's
# reading of its description: four starts blocked, four clear, two that brush an obstacle.
name: thesis
goal: {at: [0, 0], radius: 0.2, height: 0.8}
obstacles:
  - {shape: cylinder, at: [1.89, -0.65], radius: 0.13, height: 0.35}
  - {shape: cylinder, at: [0.33, -1.97], radius: 0.13, height: 0.35}
  - {shape: cylinder, at: [-1.65, 1.12], radius: 0.13, height: 0.35}
  - {shape: cylinder, at: [0, 2], radius: 0.13, height: 0.35}
starts:
  - [2.9, -1]
  - [0.5, -3]
  - [3, 1]
  - [-2.5, 1.7]
  - [-2.7, -1.5]
  - [2.7, 1.5]
  - [1.5, 2.6]
  - [0.5, 3]
  - [0, 3]
  - [-0.5, 3]
