"""Playing Slumbot through its public HTTP API."""
