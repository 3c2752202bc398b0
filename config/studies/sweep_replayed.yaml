# Miriti (2014), section 4.5.6.
name: Sweep of how many episodes are replayed
scenarios: 5
base:
  actions: 2
  transfer: r
  episodes: 1500
  world.starts: [[-1.75, -0.97]]  # 2 m from the goal. The thesis does not say where.
grid:
  experience_replay.episodes: [100, 10, 20, 40, 60, 80]
