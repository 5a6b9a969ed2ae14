"""The one loader of users' YAML and JSON. Neither lets a repeated key replace the first."""

import json
import re
from typing import Any

import yaml

from league_envs._util.errors import InputError


def parse_yaml(text: str, origin: str) -> Any:
    """`origin` names the text in errors."""
    try:
        return yaml.load(text, _StrictLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}," if error.problem_mark else ""
        raise InputError(f"{origin}{line} is not valid YAML: {error.problem}") from None
    # PyYAML's constructors raise whatever a value such as `!!int ""` makes Python raise.
    except (yaml.YAMLError, RecursionError, ValueError, LookupError, AttributeError) as error:
        reason = " ".join(str(error).split())[:200]
        raise InputError(f"{origin} is not valid YAML: {reason}") from None


def parse_json(text: str) -> Any:
    """Raises ValueError; JSONDecodeError if the text is not JSON at all."""
    try:
        return json.loads(text, object_pairs_hook=without_repeats)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        if key in mapping:
            raise ValueError(f"the key {key[:40]!r} appears twice")
        mapping[key] = value
    return mapping


class _StrictLoader(yaml.SafeLoader):
    """Keys stay as typed, so `no` is a name. `3:1` is no time, and `010` is not octal."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):  # They let a small file stand for a huge one.
            raise _refusal("aliases are not supported; write the value out", self.peek_event())
        return super().compose_node(parent, index)

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        if not isinstance(node, yaml.MappingNode):
            raise _refusal("expected keys and values", node)
        mapping = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise _refusal("a key is not plain text", key)
            if key.value in mapping:
                raise _refusal(f"it repeats '{key.value[:40]}'", key)
            mapping[key.value] = self.construct_object(value, deep)
        return mapping

    def construct_object(self, node: Any, deep: bool = False) -> Any:
        if isinstance(node, yaml.ScalarNode) and node.tag.endswith((":int", ":float")):
            if ":" in node.value:
                return node.value
            if re.fullmatch(r"[-+]?0[0-9]+", node.value):
                return int(node.value)
        return super().construct_object(node, deep)


def _refusal(problem: str, place: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=place.start_mark)
