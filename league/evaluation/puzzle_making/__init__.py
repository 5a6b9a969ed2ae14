"""Making puzzles from the rules of any game of perfect information."""
