"""The counterfactual value-and-policy network."""
