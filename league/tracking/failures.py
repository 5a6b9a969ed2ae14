"""Telling MLflow's outages from faults that last until someone mends them."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

URI_REMEDY = "set MLFLOW_TRACKING_URI to sqlite:///PATH or http://HOST:PORT, or leave it unset"
_SIGN_IN = "set MLFLOW_TRACKING_TOKEN, or MLFLOW_TRACKING_USERNAME and MLFLOW_TRACKING_PASSWORD"
# By the types and codes that `_signs` gives. Anything else is taken for an outage.
_REMEDIES: dict[tuple[str | int, ...], str] = {
    ("ModuleNotFoundError",): "install what its store needs: for S3, 'selfplay-league[s3]'",
    ("SQLITE_CORRUPT", "SQLITE_NOTADB"): (
        "restore the database from a copy, or move it away; `league sync RUN` then makes it again"
    ),
    ("SQLITE_FULL", "ENOSPC", "EDQUOT"): "free some space on its disk",
    ("SQLITE_READONLY", "SQLITE_CANTOPEN", "EACCES", "EROFS"): "let this user write there",
    ("NoSuchModuleError", "InvalidUrlException"): URI_REMEDY,
    ("NoCredentialsError", "AccessDenied", "InvalidAccessKeyId", "NoSuchBucket"): (
        "give this machine AWS credentials for the bucket that holds its artifacts"
    ),
    ("UNAUTHENTICATED", "CUSTOMER_UNAUTHORIZED", 401): _SIGN_IN,
    ("PERMISSION_DENIED", 403): f"{_SIGN_IN}; or add this host's name to its --allowed-hosts",
    ("ENDPOINT_NOT_FOUND", 404, 405): "check that the URI is MLflow's",
    ("SSLCertVerificationError",): "name its certificate in MLFLOW_TRACKING_SERVER_CERT_PATH",
}


class TrackingError(Exception):
    """A call to MLflow failed. Only a fault that lasts has a remedy."""

    def __init__(self, uri: str, reason: object, remedy: str | None = None) -> None:
        text = str(reason).replace(f":{urlsplit(uri).password}@", "@").strip()
        line = text.partition("\n")[0][:200] or type(reason).__name__
        advice = f"; {remedy}" if remedy else ""
        super().__init__(f"MLflow at {without_password(uri)} failed ({line}){advice}")
        self.is_permanent = remedy is not None


@contextmanager
def explained(uri: str) -> Iterator[None]:
    """MLflow passes on whatever its drivers raise. Here it becomes one line, with no password."""
    try:
        yield
    except TrackingError:
        raise
    except Exception as error:
        signs = set(_signs(error))
        remedy = next((fix for known, fix in _REMEDIES.items() if signs.intersection(known)), None)
        raise TrackingError(uri, error, remedy) from None


def without_password(uri: str) -> str:
    password = urlsplit(uri).password
    return uri.replace(f":{password}@", "@", 1) if password else uri


def _signs(error: BaseException | None) -> Iterator[object]:
    """The type and the codes of an error, and of each behind it. Its driver may be optional."""
    while error is not None:
        yield type(error).__name__
        yield getattr(error, "error_code", None)  # MLflow's
        if isinstance(error, sqlite3.Error):  # An extended code begins with the plain one.
            yield "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
        if isinstance(error, OSError):
            yield errno.errorcode.get(error.errno or 0)
        if isinstance(response := getattr(error, "response", None), dict):  # botocore's
            yield response.get("Error", {}).get("Code")
        yield getattr(response, "status_code", None)
        error = error.__cause__ or error.__context__
