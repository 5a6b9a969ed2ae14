"""`@kernel`: Numba's `njit` with a disk cache that is safe to share and never stale."""

import hashlib
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, overload

import numba
from filelock import FileLock
from numba.core.caching import FunctionCache
from numba.core.dispatcher import Dispatcher
from numba.core.extending import _Intrinsic

F = TypeVar("F", bound=Callable[..., Any])


@overload
def kernel(function: F, /) -> F: ...
@overload
def kernel(**options: Any) -> Callable[[F], F]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """Compile on first call, releasing the GIL. `options` go to `numba.njit`."""

    def decorate(plain: Any) -> Any:
        compiled = numba.njit(**{"nogil": True, "error_model": "numpy", **options})(plain)
        # With no writable cache folder Numba raises; compiling in each process still works.
        with suppress(RuntimeError):
            compiled._cache = _SharedCache(plain)
        return compiled

    return decorate if function is None else decorate(function)


class _SharedCache(FunctionCache):
    """Numba's cache ignores edits to callees in other files, and races between processes."""

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        self._cache_file._source_stamp = _source_stamp(function.__module__)

    def save_overload(self, signature: Any, data: Any) -> None:
        with FileLock(Path(self.cache_path) / "numba.lock"):
            super().save_overload(signature, data)


@cache
def _source_stamp(module_name: str) -> str:
    """A hash of the module's source and of each module from which it has imported a kernel."""
    module = sys.modules[module_name]
    compiled = (Dispatcher, _Intrinsic)
    callees = {value.__module__ for value in vars(module).values() if isinstance(value, compiled)}
    digest = hashlib.sha256(Path(str(module.__file__)).read_bytes())
    for callee in sorted(callees - {module_name}):
        digest.update(_source_stamp(callee).encode())
    return digest.hexdigest()
