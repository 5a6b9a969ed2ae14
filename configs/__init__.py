"""Training presets (YAML) and, under `builtin/`, the leagues that they produced."""
