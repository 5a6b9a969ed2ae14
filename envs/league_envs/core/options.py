"""A game's options, as in `size=9,komi=7.5`: the keyword arguments of its class."""

import inspect
from typing import Any, get_type_hints

from pydantic import TypeAdapter, ValidationError

from league_envs._util.errors import InputError, suggest

_PLAIN_TYPES = bool, int, float  # An option with no annotation has the type of its default.


def option_defaults(rules: type) -> dict[str, Any]:
    parameters = inspect.signature(rules).parameters.values()
    return {
        p.name: p.default for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)
    }


def parse_options(name: str, rules: type, text: str) -> dict[str, Any]:
    """`key=value,...` as keyword arguments for `rules`, converted to their annotated types."""
    known = option_defaults(rules)
    types = get_type_hints(rules.__init__, include_extras=True)  # type: ignore[misc]
    options = {}
    for item in filter(None, (part.strip() for part in text.split(","))):
        key, equals, value = (part.strip() for part in item.partition("="))
        key = key.lower().replace("-", "_")
        if key not in known:
            raise InputError(f"{name} has no option '{key}'. {suggest(key, known)}")
        if not equals:
            raise InputError(f"option '{key}' of {name} needs a value, as in {key}={known[key]}")
        kind = types.get(key, type(known[key]) if type(known[key]) in _PLAIN_TYPES else str)
        try:
            options[key] = TypeAdapter(kind).validate_python(value)
        except ValidationError as error:
            reason = error.errors()[0]["msg"].lower()
            raise InputError(f"option {key}={value} of {name}: {reason}") from None
    return options
