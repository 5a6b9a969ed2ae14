"""The agent that plays by continual re-solving."""
