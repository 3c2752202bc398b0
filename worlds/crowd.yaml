# Our own reading of the DynaBARN benchmark: cross a room, open to the east, among cylinders
# that never give way.
name: crowd
obstacles:
  - {shape: box, at: [0, 10.05], size: [20.2, 0.1], height: 2}
  - {shape: box, at: [0, -10.05], size: [20.2, 0.1], height: 2}
  - {shape: box, at: [-10.05, 0], size: [0.1, 20.2], height: 2}
starts: [[11, 0]]
goal: {at: [-9, 0], within: 1}
moving:
  - {kind: blind, count: [5, 24], radius: 0.5, speed: [0.5, 2], area: [[-9, -9], [9, 9]]}
