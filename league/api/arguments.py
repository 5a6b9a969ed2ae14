"""Naming the argument of a wrong type, in place of the raw error that it caused further in."""

import inspect
from collections.abc import Callable
from functools import wraps
from os import PathLike
from typing import Any, ParamSpec, TypeVar

from league_base.errors import InputError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def with_clear_errors(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Types are looked at only after a failure, so whatever works is let through."""

    @wraps(function)
    def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        try:
            return function(*arguments, **keywords)
        except InputError:
            raise
        except Exception as error:
            if fault := _fault(function, arguments, keywords):
                raise InputError(fault) from error
            raise

    return call


def _fault(function: Callable[..., Any], arguments: tuple, keywords: dict[str, Any]) -> str | None:
    signature = inspect.signature(function)
    try:
        given = signature.bind(*arguments, **keywords).arguments
    except TypeError:  # Python's own message names a missing or unknown argument.
        return None
    for name, value in given.items():
        parameter = signature.parameters[name]
        if parameter.kind is parameter.VAR_KEYWORD or parameter.annotation is parameter.empty:
            continue
        for each in value if parameter.kind is parameter.VAR_POSITIONAL else [value]:
            if not _fits(each, parameter.annotation):
                wanted = inspect.formatannotation(parameter.annotation)
                wanted = wanted.replace("collections.abc.", "")
                return f"{name} is {each!r:.60}, of type {type(each).__name__}; give {wanted}"
    return None


def _fits(value: Any, annotation: Any) -> bool:
    """One argument at a time, since pydantic cannot check every type in a whole signature."""
    import numpy as np
    from pydantic import ConfigDict, ValidationError, validate_call
    from pydantic_core import SchemaError

    def take(value: annotation) -> None: ...

    try:
        check = validate_call(config=ConfigDict(strict=True, arbitrary_types_allowed=True))(take)
        check(value.tolist() if isinstance(value, np.generic | np.ndarray) else value)
    except ValidationError:
        return isinstance(value, PathLike) and "Path" in str(annotation)
    except (NameError, SchemaError):  # A name that only type checkers import, or a protocol.
        pass
    return True
