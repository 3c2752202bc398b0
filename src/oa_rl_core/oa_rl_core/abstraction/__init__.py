"""Policy abstraction after Faudzi (2015): a few prototypes that a person can read, and reuse."""
