# Miriti (2014), section 4.5.4.
name: Sweep of a constant learning rate
scenarios: 5
base:
  actions: 2
  episodes: 4100
  world.starts: [[-1.75, -0.97]]  # 2 m from the goal. The thesis does not say where.
grid:
  sarsa.alpha: [0.15, 0.01, 0.05, 0.1, 0.2, 0.25]
