# A policy for a physical Pioneer. Seeds differ widely, so the best of eight is kept and refined.
robot: pioneer3dx
actions: 6
transfer: r_pt
episodes: 2000
source_training: {actions: 6, seeds: 8, episodes: 8000}
policy_transfer: {schedules: continue}
# Near obstacles fill more of the inputs' range, and a room's far walls look like open ground.
perception: {max_range: 2}
sarsa:
  alpha: {drop: 0.0002, floor: 0.003}
  epsilon: {drop: 0.0002, floor: 0.02}
