"""Launching runs, and making leagues from leagues."""
