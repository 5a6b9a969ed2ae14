"""Running the command as a user does, in a network with nothing but loopback."""

import json
import subprocess
import sys
import time
from functools import cache
from pathlib import Path

import pytest

LEAGUE = [sys.executable, "-P", "-m", "league"]
WITHOUT_LINUX = ["env", f"PYTHONPATH={Path(__file__).with_name('without_linux')}"]  # A prefix.
_ISOLATE = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


@cache
def _can_isolate():
    try:
        return subprocess.run([*_ISOLATE, "true"], capture_output=True).returncode == 0
    except FileNotFoundError:
        return False


def isolated(*command):
    """The command in a network namespace of its own. It keeps the process id of its launcher."""
    if not _can_isolate():
        pytest.skip("needs unshare and ip, and leave to make a network namespace")
    return [*_ISOLATE, *map(str, command)]


def wait_until(condition, process=None, seconds=400):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert process is None or process.poll() is None, process.communicate()
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.1)
    return result


def measures(run):
    """The metrics that a run has logged so far, oldest first."""
    log = run / "metrics.jsonl"
    return (
        [json.loads(x)["metrics"] for x in log.read_text().split("\n")[:-1]] if log.exists() else []
    )
