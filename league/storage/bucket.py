"""Every call to S3, with errors that name their cause."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from league_envs._util.errors import InputError

# Lacking credentials, AWS's client asks the instance-metadata address. Here that is opt-in.
NO_METADATA = "AWS_EC2_METADATA_DISABLED", "true"
_CLIENT = {"connect_timeout": 5, "read_timeout": 20, "retries": {"total_max_attempts": 1}}
_RETRY_SECONDS = 2
_NO_CREDENTIALS = (
    "no credentials were found; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY or AWS_PROFILE, "
    "or AWS_EC2_METADATA_DISABLED=false for an instance's role"
)


class Bucket:
    """The objects under one prefix. A failing call is tried again for `patience` seconds."""

    def __init__(self, root: str) -> None:
        os.environ.setdefault(*NO_METADATA)
        try:
            from s3fs import S3FileSystem
        except ImportError:
            raise InputError("s3:// needs s3fs: pip install 'selfplay-league[s3]'") from None
        self._root, self.patience = root, 0.0
        self._files = S3FileSystem(
            config_kwargs=_CLIENT, use_listings_cache=False, skip_instance_cache=True
        )
        self._files.retries = 1

    def names(self, folder: str = "") -> list[str]:
        with suppress(FileNotFoundError):
            keys = self._call("list", self._files.ls, folder)
            # Some tools mark a folder by an empty object whose key ends in a slash.
            return [name for key in keys if (name := key.rpartition("/")[2])]
        return []

    def read(self, name: str) -> bytes | None:
        with suppress(FileNotFoundError):
            return self._call("read", self._files.cat_file, name)
        return None

    def download(self, name: str, path: Path) -> None:
        try:
            self._call("read", self._files.get_file, name, str(path))
        except FileNotFoundError:
            raise InputError(f"there is no file at {self._url(name)}") from None

    def write(self, name: str, content: bytes, is_exclusive: bool = False) -> None:
        """With `is_exclusive`, FileExistsError if the object is there."""
        mode = "create" if is_exclusive else "overwrite"
        try:
            self._call("write", self._files.pipe_file, name, content, mode=mode)
        except FileNotFoundError:
            bucket = self._root.partition("/")[0]
            raise InputError(f"there is no bucket '{bucket}'; create it first") from None

    def copy(self, name: str, new_name: str) -> None:
        self._call("copy", self._files.cp_file, name, f"{self._root}/{new_name}")

    def delete(self, name: str) -> None:
        with suppress(FileNotFoundError):
            self._call("delete", self._files.rm_file, name)

    def _url(self, name: str) -> str:
        return f"s3://{self._root}/{name}".rstrip("/")

    def _call(
        self, verb: str, call: Callable[..., Any], name: str, *more: Any, **named: Any
    ) -> Any:
        deadline = time.monotonic() + self.patience
        while True:
            try:
                return call(self._url(name), *more, **named)
            except (FileNotFoundError, FileExistsError):
                raise
            except Exception as error:  # s3fs passes on botocore's and aiohttp's own errors.
                if time.monotonic() >= deadline:
                    raise InputError(f"cannot {verb} {self._url(name)}: {_reason(error)}") from None
            time.sleep(_RETRY_SECONDS)


def _reason(error: Exception) -> str:
    if type(error).__name__ == "NoCredentialsError":
        return _NO_CREDENTIALS
    return str(error).partition("\n")[0] or type(error).__name__
