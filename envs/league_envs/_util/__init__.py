"""Plumbing that both packages share."""
