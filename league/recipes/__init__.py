"""The only place that joins a game to an algorithm."""
