"""Batched search. The evaluator is an argument: search knows no network."""
