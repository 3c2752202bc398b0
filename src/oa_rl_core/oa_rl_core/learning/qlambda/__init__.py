"""The Q(lambda) learner: replay of whole episodes toward returns that are recomputed each time."""
