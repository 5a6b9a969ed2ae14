"""Scotland Yard's baseline: Monte Carlo tree search over guesses at Mr X's station."""
