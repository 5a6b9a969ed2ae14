"""Alpha-beta search over an accumulator network, for any game that has one-state rules."""
