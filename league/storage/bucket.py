"""Every call to S3, with botocore's own retries, and errors that name their cause."""

import copy
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from league_base.errors import InputError

# Lacking credentials, AWS's client asks the instance-metadata address. Here that is opt-in.
NO_METADATA = "AWS_EC2_METADATA_DISABLED", "true"
# botocore repeats only what may pass, after random pauses that grow to 20 s.
ATTEMPTS = 4  # A few seconds.
PATIENT_ATTEMPTS = 35  # About five minutes.
_NO_CREDENTIALS = (
    "no credentials were found; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY or AWS_PROFILE, "
    "or AWS_EC2_METADATA_DISABLED=false for an instance's role"
)
_REFUSALS = {"401", "403", "AccessDenied", "InvalidAccessKeyId", "SignatureDoesNotMatch"}
_REFUSALS |= {"ExpiredToken", "InvalidToken"}


class Bucket:
    """The objects under one prefix."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._bucket, _, prefix = root.partition("/")
        self._prefix = f"{prefix}/" if prefix else ""
        self._client = self._connect(ATTEMPTS)

    def patient(self) -> Self:
        """The same objects, for a trainer, which has work to lose and so outwaits an outage."""
        patient = copy.copy(self)
        patient._client = self._connect(PATIENT_ATTEMPTS)
        return patient

    def names(self, folder: str = "") -> list[str]:
        prefix, keys = self._prefix + (f"{folder}/" if folder else ""), []
        with suppress(FileNotFoundError), self._explained("list", folder):
            pages = self._client.get_paginator("list_objects_v2")
            for page in pages.paginate(Bucket=self._bucket, Prefix=prefix, Delimiter="/"):
                keys += [entry["Key"] for entry in page.get("Contents", ())]
                keys += [entry["Prefix"] for entry in page.get("CommonPrefixes", ())]
        # Some tools mark a folder by an empty object whose key ends in a slash.
        return [name for key in keys if (name := key.removeprefix(prefix).rstrip("/"))]

    def read(self, name: str) -> bytes | None:
        with suppress(FileNotFoundError), self._explained("read", name):
            return self._client.get_object(**self._place(name))["Body"].read()
        return None

    def download(self, name: str, path: Path) -> None:
        try:
            with self._explained("read", name):
                self._client.download_file(Filename=str(path), **self._place(name))
        except FileNotFoundError:
            raise InputError(f"there is no file at {self._url(name)}") from None

    def write(self, name: str, content: bytes, is_exclusive: bool = False) -> None:
        """With `is_exclusive`, FileExistsError if the object is there."""
        try:
            with self._explained("write", name):
                if is_exclusive:
                    self._client.put_object(Body=content, IfNoneMatch="*", **self._place(name))
                else:
                    self._client.upload_fileobj(io.BytesIO(content), **self._place(name))
        except FileNotFoundError:
            raise InputError(f"there is no bucket '{self._bucket}'; create it first") from None
        except FileExistsError:
            if self.read(name) != content:  # Else it is our own, whose answer was lost.
                raise

    def copy(self, name: str, new_name: str) -> None:
        with self._explained("copy", name):
            self._client.copy(self._place(name), **self._place(new_name))

    def delete(self, name: str) -> None:
        with suppress(FileNotFoundError), self._explained("delete", name):
            self._client.delete_object(**self._place(name))

    def _connect(self, attempts: int) -> Any:
        os.environ.setdefault(*NO_METADATA)
        try:
            import boto3
            from botocore.config import Config
        except ImportError:
            raise InputError("s3:// needs boto3: pip install 'selfplay-league[s3]'") from None
        retries = {"mode": "standard", "total_max_attempts": attempts}
        with self._explained("reach", ""):
            config = Config(connect_timeout=5, read_timeout=20, retries=retries)
            return boto3.Session().client("s3", config=config)

    def _place(self, name: str) -> dict[str, str]:
        return {"Bucket": self._bucket, "Key": self._prefix + name}

    def _url(self, name: str) -> str:
        return f"s3://{self._root}/{name}".rstrip("/")

    @contextmanager
    def _explained(self, verb: str, name: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # botocore passes on urllib3's and the system's own errors.
            code = (getattr(error, "response", None) or {}).get("Error", {}).get("Code")
            if code in ("404", "NoSuchKey", "NoSuchBucket"):
                raise FileNotFoundError(name) from None
            if code in ("PreconditionFailed", "ConditionalRequestConflict"):
                raise FileExistsError(name) from None
            raise InputError(f"cannot {verb} {self._url(name)}: {_reason(error, code)}") from None


def _reason(error: Exception, code: str | None) -> str:
    if type(error).__name__ == "NoCredentialsError":
        return _NO_CREDENTIALS
    if code in _REFUSALS:
        return (
            f"the credentials were refused ({code}); renew them, or let them list, read, write "
            "and delete there"
        )
    return " ".join(str(error).split())[:300] or type(error).__name__
