"""The sparse pattern network."""
