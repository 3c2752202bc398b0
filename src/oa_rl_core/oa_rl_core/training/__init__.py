"""Prepare a run, build its agent, and play its episodes as a job."""
