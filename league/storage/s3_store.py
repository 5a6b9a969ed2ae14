"""A run in an S3 bucket. Its tracking files are worked on in a local folder, and backed up."""

import hashlib
import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from league.storage.bucket import Bucket
from league.storage.lease import Lease
from league.storage.store import DiskStore, locked
from league_base.errors import InputError

_LINK, _METRICS = "tracking.json", "metrics.jsonl"
_ATTACHED = "league.safetensors", "config.yaml"  # MLflow takes them from the local folder.


class S3Store:
    def __init__(self, key: str) -> None:
        parts = [part for part in key.split("/") if part]
        if not parts or {".", ".."} & set(parts) or set("@:") & set(parts[0]) or "?" in key:
            raise InputError("a place in S3 must be written s3://BUCKET/FOLDER")
        self._bucket, self.location = Bucket("/".join(parts)), "s3://" + "/".join(parts)
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        identity = f"{os.environ.get('AWS_ENDPOINT_URL', '')} {self.location}"
        digest = hashlib.sha256(identity.encode()).hexdigest()[:16]
        self.path = cache / "selfplay-league" / "runs" / digest / parts[-1]
        self._local = DiskStore(self.path)
        self._lease: Lease | None = None

    def names(self, folder: str = "") -> list[str]:
        return self._bucket.names(folder)

    def read(self, name: str) -> bytes | None:
        return self._bucket.read(name)

    @contextmanager
    def fetched(self, name: str) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix="league") as folder:
            path = Path(folder) / "download"
            self._bucket.download(name, path)
            try:
                yield path
            except InputError as error:  # It should name the original.
                message = str(error).replace(str(path), f"{self.location}/{name}")
                raise type(error)(message) from None

    def write(self, name: str, content: bytes) -> None:
        self._check_lease()
        self._bucket.write(name, content)
        if name in _ATTACHED:
            self._local.write(name, content)

    def extend(self, name: str, offset: int, content: bytes) -> None:
        """An object cannot grow, so `games.pgn` is the parts `games/OFFSET.pgn`, in order."""
        folder, suffix = PurePosixPath(name).stem, PurePosixPath(name).suffix
        part = f"{offset:015d}{suffix}"
        self.write(f"{folder}/{part}", content)
        for later in self.names(folder):
            if later > part and later.removesuffix(suffix).isdecimal():
                self.delete(f"{folder}/{later}")

    def rename(self, name: str, new_name: str) -> None:
        self._bucket.copy(name, new_name)
        self.delete(name)

    def delete(self, name: str) -> None:
        self._check_lease()
        self._bucket.delete(name)

    @contextmanager
    def held(self) -> Iterator[None]:
        with (
            locked(self.path, self.location),
            Lease(self._bucket, self.location, self._seat()) as self._lease,
        ):
            self._restore()
            usual, self._bucket = self._bucket, self._bucket.patient()
            try:
                yield
            finally:
                self._bucket = usual

    def back_up(self) -> None:
        """The link counts the metrics sent, so the stored one must never be the newer."""
        link, metrics = self._local.read(_LINK), self._local.read(_METRICS)
        if link is not None and metrics is not None:
            self.write(_METRICS, metrics)
            self._bucket.write(_LINK, link)

    def _restore(self) -> None:
        """Another machine may have gone on with the run, or the bucket may have a new one."""
        stored, local = self.read(_METRICS), self._local.read(_METRICS)
        is_new = self.read("run.json") is None
        if is_new or local is None or not local.startswith(stored or b""):
            for name, content in (_LINK, self.read(_LINK)), (_METRICS, stored):
                self._place(name, content)
        for name in _ATTACHED:
            self._place(name, self.read(name))

    def _place(self, name: str, content: bytes | None) -> None:
        if content is None:
            self._local.delete(name)
        else:
            self._local.write(name, content)

    def _seat(self) -> str:
        if not (seat := self._local.read(".seat")):
            self._local.write(".seat", seat := secrets.token_hex(16).encode())
        return seat.decode()

    def _check_lease(self) -> None:
        if self._lease:
            self._lease.check(self._bucket)
