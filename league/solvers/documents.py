"""Users' JSON and YAML files, read with errors that name the place."""

import json
import re
from pathlib import Path
from typing import Any

import yaml

from league_envs._util.errors import InputError
from league_envs._util.files import content_suffix, read_text
from league_envs.tabular.explicit import without_fences

MAX_YAML_MEGABYTES = 8


def read_document(path: Path, kind: str, version: int, max_megabytes: int) -> dict[str, Any]:
    """The file's top-level mapping, less its `version`, which must not be newer than ours."""
    is_json = content_suffix(path) == ".json"
    text = without_fences(read_text(path, max_megabytes))
    try:
        document = _parse(text, is_json)
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        reason = " ".join(str(error).replace('in "<unicode string>",', "at").split())[:200]
        raise InputError(f"{path} is not a readable {kind} file: {reason}") from None
    if not isinstance(document, dict):
        raise InputError(f"{path} is not a {kind} file: it should hold a JSON or YAML mapping")
    found = document.pop("version", version)
    if not re.fullmatch(r"[0-9]{1,9}(\.0)?", str(found)):
        raise InputError(f"{path} gives {str(found)[:40]!r} as its version; write {version}")
    if float(found) > version:
        raise InputError(
            f"{path} is a {kind} file of version {found}, but this release reads up to version "
            f"{version}; upgrade league"
        )
    return document


def _parse(text: str, is_json: bool) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError:
        if is_json or len(text) > MAX_YAML_MEGABYTES << 20:
            raise
    return yaml.load(text.expandtabs(4), _StrictLoader)


def _without_repeats(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    mapping: dict[Any, Any] = {}
    for key, value in pairs:
        if key in mapping:
            raise ValueError(f"the key {key!r} appears twice")
        mapping[key] = value
    return mapping


class _StrictLoader(yaml.SafeLoader):
    """Keys stay as typed, so that `no` and `3:1` are names and not a boolean and a time."""

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        if not all(isinstance(key, yaml.ScalarNode) for key, _ in node.value):
            raise ValueError("a key is not plain text")
        pairs = [(key.value, self.construct_object(value, deep)) for key, value in node.value]
        return _without_repeats(pairs)

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise ValueError("YAML aliases are not supported; write the value out")
        return super().compose_node(parent, index)
