"""Refusals, and the JSON that carries them."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, get_args

from starlette.responses import Response

from league_base.errors import suggest

_LONGEST_DETAIL = 2_000


class Refusal(Exception):
    def __init__(self, status: int, detail: str, headers: Mapping[str, str] | None = None) -> None:
        if len(detail) > _LONGEST_DETAIL:  # It quotes the request, and the remedy comes last.
            detail = f"{detail[: _LONGEST_DETAIL // 2]} ... {detail[-_LONGEST_DETAIL // 2 :]}"
        super().__init__(detail)
        self.status, self.detail, self.headers = status, detail, headers

    def as_result(self) -> dict[str, Any]:
        """For a batch or a stream, whose own status is 200."""
        return {"status": self.status, "detail": self.detail}

    def response(self) -> Response:
        body = json.dumps({"detail": self.detail})  # ASCII, whatever the request held
        return Response(body, self.status, self.headers, "application/json")


def try_later(status: int, cause: str, seconds: int) -> Refusal:
    return Refusal(status, f"{cause}; try again in {seconds} s", {"Retry-After": str(seconds)})


def from_validation(problems: Sequence[Mapping[str, Any]], body: Any) -> Refusal:
    """`body` is the model of the route's request."""
    first = problems[0]
    if first["type"] == "json_invalid":
        cause = f"{first['ctx']['error']} at character {first['loc'][-1]}"
        return Refusal(400, f"the body is malformed JSON: {cause}")
    if len(first["loc"]) == 1 and first["type"] != "string_unicode":
        return Refusal(422, 'the body must be a JSON object, such as {"moves": "4453"}')
    # A value fails once for each type that it may have. A wrong type or a gap says least.
    by_field: dict[str, str] = {}
    for problem in sorted(problems, key=lambda p: p["type"].endswith(("_type", "missing"))):
        path = problem["loc"][1:4] if problem["loc"][1:2] == ("requests",) else problem["loc"][1:2]
        name = ".".join(map(str, path)) or "the body"
        by_field.setdefault(name, _explain(name, problem, body))
    return Refusal(422, "; ".join(list(by_field.values())[:5]))


def _model_in(annotation: Any) -> Any:
    """Within any lists and options."""
    while inner := get_args(annotation):
        annotation = inner[0]
    return annotation


def _explain(name: str, problem: Mapping[str, Any], body: Any) -> str:
    if problem["type"] == "extra_forbidden":
        *parents, key = problem["loc"][1:]
        for part in filter(lambda part: isinstance(part, str), parents):
            body = _model_in(body.model_fields[part].annotation)
        name = ".".join(str(part)[:50] for part in (*parents, key))
        return f"unknown field '{name}'. {suggest(str(key)[:50], body.model_fields)}"
    if problem["type"] in ("too_long", "string_too_long"):
        unit = "items" if problem["type"] == "too_long" else "characters"
        return f"{name} is too long: the limit is {problem['ctx']['max_length']:,} {unit}"
    if problem["type"].endswith("_type") and name.endswith(("moves", "allowed")):
        return f"{name} must be a string, or a list of moves"
    return f"{name}: {problem['msg'][:1].lower()}{problem['msg'][1:]}"
