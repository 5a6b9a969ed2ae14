"""The public Python API. Import its names from `league`, which loads them lazily."""
