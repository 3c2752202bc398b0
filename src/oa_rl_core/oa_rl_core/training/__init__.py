"""The loops that put an agent in the task, for training and for evaluation."""
