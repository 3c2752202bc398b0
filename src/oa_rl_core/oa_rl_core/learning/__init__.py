"""The agent contract, policy files, transfer and reuse, with a folder for each learner."""
