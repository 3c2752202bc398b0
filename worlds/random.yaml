# A fresh world for each episode, in metres. The robot sees these obstacles with its laser, and the
# goal over them with its camera.
name: random
goal: {at: [0, 0], radius: 0.2, height: 0.8}
distance: [3, 4]
random:
  count: [4, 12]
  in_the_way: 1
  shapes: [cylinder, box]
  size: [0.2, 0.6]
  height: [0.35, 0.35]
  spread: 2
