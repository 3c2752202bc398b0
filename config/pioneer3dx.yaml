# The shipped policy for a physical Pioneer, which meets a fresh world in every episode.
learner: qlambda
robot: pioneer3dx
world: random
actions: 6
episodes: 6000
# Narrow sectors show gaps. With a short range, a room's far walls look like open ground.
perception: {sectors: 24, max_range: 3}
qlambda:
  hidden_units: 128
  gamma: 0.98
  batch: 256
  updates: 16
  capacity: 400000
  averaging: 0.02
  rate: {drop: 0.000004, floor: 0.0002}
  epsilon: {drop: 0.01, floor: 0.05}
