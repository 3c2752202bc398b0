"""Proximal policy optimisation (Schulman et al., 2017), the navigate task's learner."""
