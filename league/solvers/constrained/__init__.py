"""Equilibria under convex constraints."""
