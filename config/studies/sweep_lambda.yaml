# Miriti (2014), section 4.5.3.
name: Sweep of the trace decay
scenarios: 5
base:
  actions: 2
  episodes: 1000
  world.starts: [[-1.75, -0.97]]  # 2 m from the goal. The thesis does not say where.
grid:
  sarsa.lambda: [0.9, 0.2, 0.4, 0.6, 0.8, 1]
