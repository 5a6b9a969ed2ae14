"""Engines that answer other programs."""
