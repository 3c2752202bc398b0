name: Linear Q-learning against SARSA
scenarios: 10
base: {actions: 6, episodes: 1000}
experiments:
  - {learner: sarsa}
  - {learner: linear}
