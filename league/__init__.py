"""Self-play for a diverse team of game-playing agents.

The names in `__init__.pyi` are the public API; every submodule is private. They load on first use,
so that importing the package costs nothing.
"""

from importlib import import_module
from typing import Any

import lazy_loader

__version__ = "0.2.0"  # Both pyproject files read it here.

_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> Any:
    found = _load(name)
    if name.islower():
        found = globals()[name] = import_module("league.api.arguments").with_clear_errors(found)
        found.__module__ = __name__  # Pickle finds a function by its module and name.
    return found
