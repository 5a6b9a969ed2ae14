"""Plumbing that `league` and `league_envs` share."""
