"""Counterfactual regret minimisation: exact, sampled and by regression."""
