# Miriti (2014), section 4.5.8.
name: Sweep of the rule that selects a policy
scenarios: 5
base:
  actions: 3
  transfer: pr
  episodes: 2500
  world.starts: [[-1.75, -0.97]]  # 2 m from the goal. The thesis does not say where.
grid:
  policy_reuse.rule: [boltzmann, tppps]
