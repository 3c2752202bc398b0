# Miriti (2014), section 4.5.5.
name: Sweep of the first value of epsilon
scenarios: 5
base:
  actions: 2
  episodes: 2500
  world.starts: [[-1.75, -0.97]]  # 2 m from the goal. The thesis does not say where.
grid:
  sarsa.epsilon.start: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6]
