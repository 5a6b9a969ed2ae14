"""Alpha-beta search over an accumulator network, learned from its own games."""
