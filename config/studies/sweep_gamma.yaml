# Miriti (2014), section 4.5.2.
name: Sweep of the discount rate
scenarios: 5
base:
  actions: 2
  episodes: 1000
  world.starts: [[-1.75, -0.97]]  # 2 m from the goal. The thesis does not say where.
grid:
  sarsa.gamma: [1, 0.2, 0.4, 0.6, 0.8, 0.9]
