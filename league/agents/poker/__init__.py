"""Adapting to a poker opponent from its earlier hands."""
