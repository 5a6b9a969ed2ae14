"""The one loader of users' YAML and JSON. Neither lets a repeated key replace the first."""

import json
import re
from collections.abc import Iterator
from typing import Any

import yaml

from league_base.errors import InputError
from league_base.notes import printable

_TAG = "tag:yaml.org,2002:"
_NUMBER_TAGS = f"{_TAG}int", f"{_TAG}float"
_COLLECTION_TAGS = None, "!", f"{_TAG}seq", f"{_TAG}map"
_LEADING_ZERO = re.compile(r"[-+]?0[0-9]+")


def parse_yaml(text: str, origin: str) -> Any:
    """`origin` names the text in errors."""
    # libyaml is twenty times as fast as PyYAML's own parser, but refuses `{key:}`.
    parser = yaml.SafeLoader if re.search(r":[,\]}]", text) else yaml.CSafeLoader
    try:
        return _Builder(yaml.parse(text, parser)).document()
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


class _Builder:
    """Values straight from the parser's events.

    `yaml.load` first builds a graph of nodes, a hundred times the size of the text, which the
    garbage collector walks again and again. Keys stay as typed, so `no` is a name. `3:1` is no
    time, and `010` is not octal.
    """

    def __init__(self, events: Iterator[Any]) -> None:
        self._events, self._scalars = events, yaml.SafeLoader("")

    def document(self) -> Any:
        values: list[Any] = []
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                if values:
                    raise _refusal("a second document begins; keep one", event)
                values.append(self._value(event))
        return values[0] if values else None

    def _value(self, event: Any) -> Any:
        if isinstance(event, yaml.ScalarEvent):
            return self._scalar(event)
        if isinstance(event, yaml.AliasEvent):  # They let a small file stand for a huge one.
            raise _refusal("aliases are not supported; write the value out", event)
        if event.tag not in _COLLECTION_TAGS:
            raise _refusal(f"the tag '{event.tag[:40]}' is not supported", event)
        if isinstance(event, yaml.SequenceStartEvent):
            return [self._value(item) for item in self._children()]
        mapping = {}
        for key in self._children():
            if not isinstance(key, yaml.ScalarEvent):
                raise _refusal("a key is not plain text", key)
            if key.value in mapping:
                raise _refusal(f"it repeats '{key.value[:40]}'", key)
            mapping[key.value] = self._value(next(self._events))
        return mapping

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _scalar(self, event: Any) -> Any:
        text, tag = printable(event.value), event.tag
        if tag in (None, "!"):
            tag = self._scalars.resolve(yaml.ScalarNode, text, event.implicit)
        if tag == f"{_TAG}str" or (tag in _NUMBER_TAGS and ":" in text):
            return text
        if tag in _NUMBER_TAGS and _LEADING_ZERO.fullmatch(text):
            return int(text)
        return self._scalars.construct_document(yaml.ScalarNode(tag, text, event.start_mark))


def _refusal(problem: str, event: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)
