"""Strategic depth: how much of a game is real choice, from a table or measured from play."""
