"""Users' JSON and YAML files, read with errors that name the place."""

import json
import re
from pathlib import Path
from typing import Any

from league_envs._util.documents import parse_json, parse_yaml
from league_envs._util.errors import InputError
from league_envs._util.files import content_suffix, read_text, without_fences

MAX_YAML_MEGABYTES = 8


def read_document(path: Path, kind: str, version: int, max_megabytes: int) -> dict[str, Any]:
    """The file's top-level mapping, less its `version`, which must not be newer than ours."""
    is_json = content_suffix(path) == ".json"
    text = without_fences(read_text(path, max_megabytes))
    try:
        document = _parse(text, is_json)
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


def _parse(text: str, is_json: bool) -> Any:
    try:
        return parse_json(text)
    except json.JSONDecodeError:
        if is_json or len(text) > MAX_YAML_MEGABYTES << 20:
            raise
    return parse_yaml(text.expandtabs(4), "the text")
