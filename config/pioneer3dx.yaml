# The shipped policy for a physical Pioneer, which meets a fresh world in every episode.
learner: qlambda
robot: pioneer3dx
world: random
actions: 6
episodes: 45000
# This robot has 57% of the thesis's speed, so it gets longer.
rules: {max_steps: 175, rewards: {collision: -2}}
# Narrow sectors show gaps. With a short range, a room's far walls look like open ground.
perception: {sectors: 16, max_range: 4}
# Simulated episodes are cheap, so each is learned from less than by default.
qlambda:
  hidden_units: 128
  memory: [0.6, 0.93]
  reach: 0.8
  gamma: 0.985
  action_gap: 0
  caution: 0
  progress: 0
  updates: 5
  batch: 256
  capacity: 2000000
  averaging: 0.015
  rate: {drop: 4.5e-7, floor: 0.0001}
  epsilon: {drop: 0.003, floor: 0.03}
