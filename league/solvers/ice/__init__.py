"""Inverse correlated equilibrium."""
