"""Tree search with a policy and values, for perfect information."""
