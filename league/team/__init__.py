"""Members, the diversity reward, the matchmaker, the selector and the league file."""
