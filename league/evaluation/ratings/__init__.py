"""Rating many players at once."""
