"""Telling MLflow's outages from faults that last until someone mends them."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

_SQLITE_URI = "set MLFLOW_TRACKING_URI to sqlite:///PATH or http://HOST:PORT, or leave it unset"
# What MLflow or its drivers say, and the remedy. Anything else is taken for an outage.
_REMEDIES = {
    r"No module named '?boto": "install 'selfplay-league[s3]', which its artifact store needs",
    r"No module named": "install the module that its store needs",
    r"malformed|not a database": (
        "restore the database from a copy, or move it away; `league sync RUN` then makes it again"
    ),
    r"disk is full|No space left|quota exceeded": "free some space on its disk",
    r"readonly database|unable to open database|Permission denied": "let this user write there",
    r"out-of-date database schema": "back the database up, and run `mlflow db upgrade URI`",
    r"unsupported URI|FILE_STORE|filesystem tracking backend|load plugin": _SQLITE_URI,
    r"Invalid Host header": "start the server with this host's name in --allowed-hosts",
    r"Unable to locate credentials|AccessDenied|InvalidAccessKeyId|NoSuchBucket": (
        "give this machine AWS credentials for the bucket that holds its artifacts"
    ),
    r"code 40[13]\b|PERMISSION_DENIED|UNAUTHENTICATED": (
        "set MLFLOW_TRACKING_TOKEN, or MLFLOW_TRACKING_USERNAME and MLFLOW_TRACKING_PASSWORD"
    ),
    r"code 40[45]\b|ENDPOINT_NOT_FOUND|not in a valid JSON": "check that the URI is MLflow's",
    r"CERTIFICATE_VERIFY_FAILED": "name its certificate in MLFLOW_TRACKING_SERVER_CERT_PATH",
}


class TrackingError(Exception):
    """A call to MLflow failed. Only a fault that lasts has a remedy."""

    def __init__(self, uri: str, reason: str, remedy: str | None = None) -> None:
        super().__init__(f"MLflow at {uri} failed ({reason})" + (f"; {remedy}" if remedy else ""))
        self.is_permanent = remedy is not None


@contextmanager
def explained(uri: str) -> Iterator[None]:
    """MLflow passes on whatever its drivers raise. Here it becomes one line, with no password."""
    try:
        yield
    except TrackingError:
        raise
    except Exception as error:
        shown, password = without_password(uri), urlsplit(uri).password
        text = str(error).replace(f":{password}@", "@").strip() or type(error).__name__
        remedy = next((fix for sign, fix in _REMEDIES.items() if re.search(sign, text)), None)
        raise TrackingError(shown, text.partition("\n")[0][:200], remedy) from None


def without_password(uri: str) -> str:
    password = urlsplit(uri).password
    return uri.replace(f":{password}@", "@", 1) if password else uri
