"""Asking a league for moves."""
