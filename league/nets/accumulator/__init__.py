"""The accumulator network: one layer that search updates move by move, under members' heads."""
