# The shipped policy for a physical Pioneer, which meets a fresh world in every episode.
learner: qlambda
robot: pioneer3dx
world: random
actions: 6
episodes: 24000
# This robot has 57% of the thesis's speed, so it gets longer.
rules: {max_steps: 150, rewards: {collision: -1.5}}
# Narrow sectors show gaps. With a short range, a room's far walls look like open ground.
perception: {sectors: 16, max_range: 4}
# Simulated episodes are cheap, so each is learned from less than by default.
qlambda:
  hidden_units: 96
  memory: [0.6, 0.93]
  reach: 0.8
  gamma: 0.98
  action_gap: 0
  updates: 4
  batch: 256
  capacity: 1000000
  averaging: 0.02
  rate: {drop: 0.000001, floor: 0.00015}
  epsilon: {drop: 0.003, floor: 0.05}
