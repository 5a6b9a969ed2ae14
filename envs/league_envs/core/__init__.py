"""What every game offers, and the registry that finds one by name."""
