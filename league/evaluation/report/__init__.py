"""Self-contained HTML pages, each with a CSV beside it."""
