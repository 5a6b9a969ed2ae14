"""Leagues that are ready to play."""
