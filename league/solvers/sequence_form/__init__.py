"""The sequence form, and building it from a game."""
