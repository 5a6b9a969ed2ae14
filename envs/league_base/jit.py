"""`@kernel`: Numba's `njit` with a disk cache that is safe to share and never stale."""

import hashlib
import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, overload

import numba
from filelock import FileLock
from numba.core.dispatcher import Dispatcher
from numba.extending import intrinsic

from league_base.notes import notes

F = TypeVar("F", bound=Callable[..., Any])
_COMPILED = Dispatcher, type(intrinsic(lambda context: None))


@overload
def kernel(function: F, /) -> F: ...
@overload
def kernel(**options: Any) -> Callable[[F], F]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """Compile on first call, releasing the GIL. `options` go to `numba.njit`."""

    def decorate(plain: Any) -> Any:
        compiled = numba.njit(**{"nogil": True, "error_model": "numpy", **options})(plain)
        _attach_cache(compiled, plain)
        return compiled

    return decorate if function is None else decorate(function)


# For kernels that only other kernels call. With no Python wrapper they compile sooner, and with
# no reference counting an array argument costs nothing. The hottest are inlined as well.
_INTERNAL = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
helper = kernel(**_INTERNAL)
inlined = kernel(**_INTERNAL, forceinline=True)


def _attach_cache(compiled: Any, plain: Any) -> None:
    """Without a cache, each process compiles for itself: slower to start, but never stale."""
    if not isinstance(compiled, Dispatcher):  # NUMBA_DISABLE_JIT is set.
        return
    try:
        disk = _shared_cache_class()(plain)
        if not (hasattr(compiled, "_cache") and hasattr(disk._cache_file, "_source_stamp")):
            raise AttributeError("its private names have changed")
        disk._cache_file._source_stamp = _source_stamp(plain.__module__)
    except RuntimeError:  # Numba found no writable folder.
        return
    except (AttributeError, ImportError, TypeError):
        _warn_of_no_cache()
        return
    compiled._cache = disk


@cache
def _shared_cache_class() -> Any:
    from numba.core.caching import FunctionCache

    class SharedCache(FunctionCache):
        """Numba's own races between processes, and fails on files that another user owns."""

        _load, _save = FunctionCache.load_overload, FunctionCache.save_overload

        def load_overload(self, *arguments: Any) -> Any:
            with suppress(OSError):
                try:
                    if (compiled := self._load(*arguments)) is not None:
                        return compiled
                except (AttributeError, ImportError):  # It names a class that has since moved.
                    self.flush()
            _tell_of_compiling()
            return None

        def save_overload(self, *arguments: Any) -> None:
            with suppress(OSError), FileLock(Path(self.cache_path) / "numba.lock", mode=0o666):
                self._save(*arguments)

    return SharedCache


@cache
def _tell_of_compiling() -> None:
    notes.info("Compiling kernels, which can take a minute. They are kept for the next time.")


@cache
def _warn_of_no_cache() -> None:
    logging.getLogger(__name__).warning(
        "Numba %s has a disk cache that this release cannot keep fresh, so every start compiles. "
        "Install the version of Numba in constraints.txt.",
        numba.__version__,
    )


@cache
def _source_stamp(module_name: str) -> str:
    """A hash of the module's source and of each module from which it has imported a kernel.

    Numba's own stamp ignores edits to callees in other files.
    """
    module = sys.modules[module_name]
    callees = {value.__module__ for value in vars(module).values() if isinstance(value, _COMPILED)}
    digest = hashlib.sha256(Path(str(module.__file__)).read_bytes())
    for callee in sorted(callees - {module_name}):
        digest.update(_source_stamp(callee).encode())
    return digest.hexdigest()
