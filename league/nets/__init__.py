"""Latent-conditioned networks."""
