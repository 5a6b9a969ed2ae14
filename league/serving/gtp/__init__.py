"""A league as a Go engine."""
