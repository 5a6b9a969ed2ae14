"""From the place that a user names to the store that holds it."""

import os
import re
from contextlib import AbstractContextManager
from os import PathLike
from pathlib import Path

from league.storage.store import DiskStore, Store
from league_base.errors import InputError

_URL = re.compile(r"([a-z][a-z0-9+]+)://(.*)|(s3):/(.*)", re.IGNORECASE)  # Path drops one slash.


def is_url(location: str | PathLike[str]) -> bool:
    return _URL.fullmatch(os.fspath(location)) is not None


def open_store(location: str | PathLike[str]) -> Store:
    url = _URL.fullmatch(os.fspath(location))
    if url is None:
        return DiskStore(Path(location).expanduser().resolve())
    if (url[1] or url[3]).lower() != "s3":
        raise InputError(f"{url[1]}:// is not supported; give a folder or s3://BUCKET/FOLDER")
    from league.storage.s3_store import S3Store

    return S3Store(url[2] or url[4] or "")


def fetched_url(url: str) -> AbstractContextManager[Path]:
    """One file in a store, as a file on this machine."""
    folder, _, name = url.rpartition("/")
    return open_store(folder).fetched(name)
