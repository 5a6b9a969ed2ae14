"""What `mlflow.pyfunc.load_model` and `mlflow models serve` make of a logged league."""

import json
from collections.abc import Mapping
from functools import cache
from typing import Any, get_args

import numpy as np
from pydantic import TypeAdapter, ValidationError

from league.agents.requests import MoveRequest
from league.api.loading import open_league
from league.recipes.registry import agent_for
from league.tracking.mlflow_model import REQUEST_TYPES
from league_base.errors import InputError

_MAX_REQUESTS = 10_000
_EXACT_FLOATS = 2**53
_INDEX = "Unnamed: 0"  # What pandas calls a frame's index, once it has been through a CSV.
_ADAPTERS = {name: TypeAdapter(hint) for name, hint in REQUEST_TYPES.items()}


class LeagueModel:
    """It asks the agent directly, which follows no path to code that a request names."""

    def __init__(self, path: str) -> None:
        self._agent = agent_for(open_league(path))

    def predict(self, model_input: Any, params: Mapping[str, Any] | None = None) -> list[dict]:
        """Advice for each request. `params` are for those that give no value of their own."""
        place = ""
        try:
            if len(rows := _rows(model_input)) > _MAX_REQUESTS:
                raise InputError(f"give at most {_MAX_REQUESTS:,} requests, not {len(rows):,}")
            common, answers = _arguments(params or {}), []
            for number, row in enumerate(rows, 1):
                place = f"request {number}: "
                answers.append(self._agent.advise(MoveRequest(**common | _arguments(row))))
        except InputError as error:
            raise _refusal()(f"{place}{error}") from None
        return [answer.to_dict() for answer in answers]


def _load_pyfunc(path: str) -> LeagueModel:
    return LeagueModel(path)


def _rows(given: Any) -> list[Any]:
    """From a frame, a list, one request, or the columns that MLflow makes of a JSON body."""
    if hasattr(given, "notna"):
        return _frame_rows(given.astype(object).where(given.notna(), None))
    if not isinstance(given, Mapping):
        return plain if isinstance(plain := _plain(given), list) else [plain]
    columns = {k: v for k, v in given.items() if isinstance(v, np.ndarray) and v.ndim}
    if len(lengths := {len(column) for column in columns.values()}) > 1:
        raise InputError(f"the columns {', '.join(columns)} differ in length; give each every row")
    return [
        {**given, **{name: column[row] for name, column in columns.items()}}
        for row in range(max(lengths, default=1))
    ]


def _frame_rows(frame: Any) -> list[Any]:
    """A series is one request, or each request's moves."""
    if frame.ndim == 1:
        return [frame.to_dict()] if frame.index.isin(list(_ADAPTERS)).any() else frame.tolist()
    return [dict(zip(frame.columns, row, strict=True)) for row in frame.to_numpy()]


def _arguments(row: Any) -> dict[str, Any]:
    """A bare value is the moves."""
    row, found = _plain(row), {}
    for key, value in (row if isinstance(row, dict) else {"moves": row}).items():
        if (name := str(key).strip().lower()) in _ADAPTERS:
            found[name] = _typed(name, value)
        elif key != _INDEX:
            raise InputError(f"'{key}' is unknown; choose from: {', '.join(_ADAPTERS)}")
    return found


def _plain(value: Any) -> Any:
    """In Python's own types, without the gaps of a mapping."""
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist())
    if isinstance(value, Mapping):
        plain = {key: _plain(each) for key, each in value.items()}
        return {key: each for key, each in plain.items() if each is not None and each == each}
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value


def _typed(name: str, value: Any) -> Any:
    """A table turns moves such as 4453 into a number, and a number into a float or text."""
    choices = get_args(REQUEST_TYPES[name]) or [REQUEST_TYPES[name]]
    if isinstance(value, float) and value.is_integer() and float not in choices:
        if abs(value) >= _EXACT_FLOATS:
            raise InputError(
                f"{name} has become the number {value:g}, and lost digits; send it as a JSON "
                "string, or put spaces between the moves"
            )
        value = int(value)
    try:
        if str in choices:
            value = [*map(_as_text, value)] if isinstance(value, list) else _as_text(value)
        elif isinstance(value, str) and value.lstrip().startswith(("{", "[")):
            value = json.loads(value)
        return _ADAPTERS[name].validate_python(value)
    except ValidationError as error:
        raise InputError(f"{name} is {value!r:.60}: {error.errors()[0]['msg']}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not JSON: {error}") from None


def _as_text(value: Any) -> Any:
    return str(value) if type(value) is int else value


@cache
def _refusal() -> type[Exception]:
    """MLflow's server shows the message only of its own kind of error."""
    from mlflow.exceptions import MlflowException
    from mlflow.protos.databricks_pb2 import BAD_REQUEST

    class Refusal(MlflowException, InputError):
        def __init__(self, message: str) -> None:
            super().__init__(message, BAD_REQUEST)

    return Refusal
