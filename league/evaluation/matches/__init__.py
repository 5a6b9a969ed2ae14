"""Matches between leagues, outside engines and random play, in any game."""
