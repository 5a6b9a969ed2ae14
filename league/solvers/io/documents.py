"""Users' JSON and YAML files, read with errors that name the place."""

import json
import re
from pathlib import Path
from typing import Any

from league_base.documents import parse_json, parse_yaml
from league_base.errors import InputError
from league_base.files import checked_size, content_suffix, read_text, without_fences
from league_base.memory import host_memory

MAX_YAML_MEGABYTES = 8
_MEMORY_PER_BYTE = 16  # A file's values take ten times its size, and its game needs room too.


def read_document(path: Path, kind: str, version: int, max_megabytes: int) -> dict[str, Any]:
    """The file's top-level mapping, less its `version`, which must not be newer than ours."""
    suffix = content_suffix(path)
    if suffix in (".yaml", ".yml"):
        max_megabytes = min(max_megabytes, MAX_YAML_MEGABYTES)
    _require_memory(path, checked_size(path, max_megabytes))
    text = without_fences(read_text(path, max_megabytes))
    try:
        document = _parse(text, suffix == ".json")
    except ValueError as error:
        raise InputError(f"{path} is not a readable {kind} file: {str(error)[:200]}") from None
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


def _require_memory(path: Path, size: int) -> None:
    if (needed := size * _MEMORY_PER_BYTE) > (limit := host_memory()):
        raise InputError(
            f"using {path} takes about {needed / 1e9:.1f} GB, which is past the limit of "
            f"{limit / 1e9:.1f} GB of memory here; use a machine with more"
        )


def _parse(text: str, is_json: bool) -> Any:
    try:
        return parse_json(text)
    except json.JSONDecodeError as error:
        if is_json:
            raise
        if len(text) > MAX_YAML_MEGABYTES << 20:
            limit = f"past the limit of {MAX_YAML_MEGABYTES} MB for YAML"
            raise ValueError(f"it is {limit}, and is not JSON: {error}") from None
    return parse_yaml(text.expandtabs(4), "the text")
