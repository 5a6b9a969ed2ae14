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
        is_many = parameter.kind is parameter.VAR_POSITIONAL
        for each in value if is_many else [value]:
            if parameter.kind is not parameter.VAR_KEYWORD and not _fits(
                each, parameter.annotation
            ):
                wanted = inspect.formatannotation(parameter.annotation)
                wanted = wanted.replace("collections.abc.", "")
                return f"{name} is {each!r:.60}, of type {type(each).__name__}; give {wanted}"
    return None


def _fits(value: Any, annotation: Any) -> bool:
    import numpy as np
    from pydantic import ConfigDict, PydanticUserError, TypeAdapter, ValidationError

    if annotation is inspect.Parameter.empty:
        return True
    try:
        adapter = TypeAdapter(tuple[annotation], config=ConfigDict(arbitrary_types_allowed=True))
        adapter.validate_python(
            (value.item() if isinstance(value, np.generic) else value,), strict=True
        )
    except ValidationError:
        return isinstance(value, PathLike) and "PathLike" in str(annotation)
    except PydanticUserError:  # It names a class that is imported only for type checkers.
        pass
    return True
