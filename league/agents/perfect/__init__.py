"""Agents and selectors for games of perfect information."""
