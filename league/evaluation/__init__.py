"""Puzzles, matches and exploitability."""
