"""A league as a chess engine."""
