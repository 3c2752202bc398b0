# The 18 experiments of Miriti (2014), and the ten trials of its updated framework.
name: Reproduction of Miriti (2014)
published: miriti
scenarios: 14
base:
  source_training.seeds: 14
experiments:
  - {actions: 2, transfer: base}
  - {actions: 2, transfer: r}
  - {actions: 3, transfer: base}
  - {actions: 3, transfer: r}
  - {actions: 3, transfer: pt}
  - {actions: 3, transfer: pr}
  - {actions: 3, transfer: pt_pr}
  - {actions: 3, transfer: r_pt}
  - {actions: 3, transfer: r_pr}
  - {actions: 3, transfer: r_pt_pr}
  - {actions: 6, transfer: base}
  - {actions: 6, transfer: r}
  - {actions: 6, transfer: pt}
  - {actions: 6, transfer: pr}
  - {actions: 6, transfer: pt_pr}
  - {actions: 6, transfer: r_pt}
  - {actions: 6, transfer: r_pr}
  - {actions: 6, transfer: r_pt_pr}
  - {actions: 6, transfer: adaptive, scenarios: 10}
