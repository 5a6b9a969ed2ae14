"""Metrics and artifacts, in MLflow."""
