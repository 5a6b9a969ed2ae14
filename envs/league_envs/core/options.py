"""The options of a game or plug-in, as in `size=9,komi=7.5`: the keyword arguments of its class."""

import inspect
import json
import re
from collections.abc import Mapping
from numbers import Real
from typing import Any, get_type_hints

from pydantic import TypeAdapter, ValidationError

from league_base.errors import InputError, suggest

_PLAIN_TYPES = bool, int, float  # An option with no annotation has the type of its default.
_SEPARATOR = re.compile(r",(?![^\[]*\])")  # A comma, unless it is inside a list.


def option_defaults(rules: type) -> dict[str, Any]:
    parameters = inspect.signature(rules).parameters.values()
    return {
        p.name: p.default for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)
    }


def parse_options(name: str, rules: type, text: str, needs_default: bool = False) -> dict[str, Any]:
    """`key=value,...` as keyword arguments for `rules`, converted to their annotated types.

    With `needs_default`, an argument that has no default is the caller's to give, and no option.
    """
    known = option_defaults(rules)
    if needs_default:
        known = {key: value for key, value in known.items() if value is not inspect.Parameter.empty}
    types = get_type_hints(rules.__init__, include_extras=True)  # type: ignore[misc]
    options = {}
    for item in filter(None, (part.strip() for part in _SEPARATOR.split(text))):
        key, equals, value = (part.strip() for part in item.partition("="))
        key = key.lower().replace("-", "_")
        if key not in known:
            raise InputError(f"{name} has no option '{key}'. {suggest(key, known)}")
        if not equals:
            raise InputError(f"option '{key}' of {name} needs a value, as in {key}={known[key]}")
        kind = types.get(key, type(known[key]) if type(known[key]) in _PLAIN_TYPES else str)
        try:
            is_list = value.startswith("[") and (key not in types or kind is not str)
            adapter = TypeAdapter(types.get(key, list) if is_list else kind)
            options[key] = (adapter.validate_json if is_list else adapter.validate_python)(value)
        except ValidationError as error:
            reason = error.errors()[0]["msg"].lower()
            raise InputError(f"option {key}={value} of {name}: {reason}") from None
    return options


def format_options(name: str, options: Mapping[str, Any]) -> str:
    """Text that `parse_options` reads back. An option that is None keeps its default."""
    items = []
    for key, value in options.items():
        is_list = isinstance(value, list | tuple)
        parts = value if is_list else [value]
        if value is None:
            continue
        if not all(isinstance(p, str | Real) and not re.search(r"[],[]", str(p)) for p in parts):
            raise InputError(
                f"option '{key}' of {name} is {value!r}; give a number, true or false, text "
                "without commas or brackets, or a list of those"
            )
        items.append(f"{key}={json.dumps(value, separators=(',', ':')) if is_list else value}")
    return ",".join(items)
