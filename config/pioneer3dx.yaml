# A policy for a physical Pioneer. Seeds differ widely, so the best of sixteen is kept. The run that
# follows is short, because more learning is as likely to spoil that policy as to improve it.
robot: pioneer3dx
actions: 6
transfer: pt
episodes: 100
source_training: {actions: 6, seeds: 16, episodes: 8000}
policy_transfer: {schedules: continue}
# Near obstacles fill more of the inputs' range, and a room's far walls look like open ground.
perception: {max_range: 2}
sarsa:
  gamma: 0.995  # Below 1, so that circling is worth less than arriving.
  alpha: {drop: 0.0002, floor: 0.003}
  epsilon: {drop: 0.0002, floor: 0.02}
