# Miriti (2014), section 4.5.7.
name: Sweep of which stored episode is replaced
scenarios: 5
base:
  actions: 2
  transfer: r
  episodes: 2000
  world.starts: [[-1.75, -0.97]]  # 2 m from the goal. The thesis does not say where.
grid:
  experience_replay.replace: [oldest, random]
