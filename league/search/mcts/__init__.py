"""PUCT and Gumbel search with proven results, over many positions at once."""
