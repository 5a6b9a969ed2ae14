"""Puzzles: what they are, the files they come in, and how a team does on them."""
