"""Networks over a game's dense planes."""
