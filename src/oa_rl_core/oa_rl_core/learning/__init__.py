"""Agents: the contract, and Miriti's SARSA(lambda) with replay, transfer and reuse."""
