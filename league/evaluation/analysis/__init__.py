"""Reviewing a played game, move by move."""
