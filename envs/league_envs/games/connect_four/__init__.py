"""Connect Four: rules, network features and an exact solver."""
