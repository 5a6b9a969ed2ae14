"""Settings that a known name stands for."""

from collections.abc import Mapping
from typing import Any

from league_base.errors import suggest


def start_from_the_name(value: Any, known: Mapping[str, dict[str, Any]], noun: str) -> Any:
    """A known name gives values, which other keys may change."""
    if isinstance(value, str):
        if value.lower() not in known:
            raise ValueError(f"there is no such {noun}. {suggest(value, known)}")
        value = {"name": value.lower()}
    if isinstance(value, dict) and isinstance(value.get("name"), str):
        return known.get(value["name"].lower(), {}) | value
    return value
