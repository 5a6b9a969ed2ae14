"""The solvers' files."""
