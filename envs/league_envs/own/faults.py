"""Errors in a user's code, told with their file and line."""

import inspect
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import wraps
from typing import Any

from league_base.errors import InputError

_MAX_FRAMES = 6
_MAX_REASON = 1500


class RulesError(InputError):
    """A user's own code failed, or broke the contract."""

    check: str | None = None  # The property of `league check` that it breaks, if that is known.


def locate(owner: object, method: str) -> str:
    """Where a method is written, as in `hex.py, line 12, in step`."""
    code = getattr(inspect.unwrap(getattr(type(owner), method, locate)), "__code__", None)
    if code is None or code is locate.__code__:
        return f"{type(owner).__name__}.{method}"
    return f"{code.co_filename}, line {code.co_firstlineno}, in {method}"


class Witness:
    """`paths` maps each of the user's files, as it lies here, to the path that the user knows."""

    def __init__(self, paths: Mapping[str, str]) -> None:
        self._paths = paths

    def knows(self, path: str) -> bool:
        return path in self._paths

    @contextmanager
    def watching(self, subject: str) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            raise self._explained(error, subject)  # noqa: B904

    def watch(self, method: Callable[..., Any], subject: str) -> Callable[..., Any]:
        @wraps(method)
        def watched(*arguments: Any, **options: Any) -> Any:
            try:
                return method(*arguments, **options)
            except (Exception, SystemExit) as error:
                raise self._explained(error, subject)  # noqa: B904

        return watched

    def _explained(self, error: BaseException, subject: str) -> InputError:
        text = str(error) if isinstance(error, InputError) else self._describe(error, subject)
        for here, known in self._paths.items():
            text = text.replace(here, known)
        if isinstance(error, InputError):
            error.args = (text,)
            return error
        explained = RulesError(text)
        explained.__cause__ = error
        return explained

    def _describe(self, error: BaseException, subject: str) -> str:
        reason = f"{type(error).__name__}: {str(error).strip()[:_MAX_REASON]}"
        if isinstance(error, SyntaxError) and error.filename in self._paths:
            return f"{error.filename}, line {error.lineno}: SyntaxError: {error.msg}"
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename in self._paths]
        if not frames:
            return f"{subject}: {reason}"
        last, *callers = frames[::-1][:_MAX_FRAMES]
        lines = [f"{last.filename}, line {last.lineno}, in {last.name}: {reason}"]
        lines += [f"    {last.line}"] if last.line else []
        lines += [f"  called from {f.filename}, line {f.lineno}, in {f.name}" for f in callers]
        return "\n".join(lines)
