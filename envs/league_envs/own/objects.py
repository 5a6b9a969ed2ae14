"""Sending a class that a user handed over in Python, which no other process can import."""

import inspect
import pickle
import sys
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from league_base.errors import InputError


class Pickled(NamedTuple):
    content: bytes
    file: str


def file_of(given: type | Pickled) -> str:
    """The name that its methods have in a traceback. A notebook's cells have one too."""
    if isinstance(given, Pickled):
        return given.file
    methods = (member for member in vars(given).values() if inspect.isfunction(member))
    return next((method.__code__.co_filename for method in methods), "")


def pickled(given: type | Pickled) -> Pickled:
    """With all that it uses from its own module."""
    import cloudpickle

    if isinstance(given, Pickled):
        return given
    module = sys.modules.get(given.__module__, sys.modules["__main__"])
    cloudpickle.register_pickle_by_value(module)
    try:
        return Pickled(cloudpickle.dumps(given), file_of(given))
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(
            f"{given.__name__} cannot be sent to other processes ({error}); "
            f"put it in a file, and name it as file.py:{given.__name__}"
        ) from None
    finally:
        with suppress(ValueError):  # Another thread has done so.
            cloudpickle.unregister_pickle_by_value(module)


@cache
def unpickled(given: type | Pickled) -> type:
    """A `Pickled` comes only from the driver of this process's own Ray job."""
    return pickle.loads(given.content) if isinstance(given, Pickled) else given
