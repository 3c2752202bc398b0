"""The study of policy abstraction: its trials, and the questions put to them."""
