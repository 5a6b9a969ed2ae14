"""Measuring leagues and games."""
