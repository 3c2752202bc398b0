"""Miriti's learner: SARSA(lambda) on a small network, with replay. Its steps are compiled."""
