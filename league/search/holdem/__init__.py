"""Depth-limited solving of hold'em, a round at a time, on the spot solver's kernel."""
