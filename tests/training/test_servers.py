"""Runs against real servers. The cases run in a network of their own, with only loopback."""

import subprocess
import sys
from pathlib import Path

import pytest

from support.hosts import clean_environment
from support.processes import isolated

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("cases", ["s3", pytest.param("mlflow", marks=pytest.mark.extended)])
def test_in_isolation(cases, tmp_path):
    pytest.importorskip("boto3")
    file = Path(__file__).with_name(f"{cases}_cases.py")
    options = ["-q", "-p", "no:cacheprovider", "--basetemp", tmp_path / "cases"]
    result = subprocess.run(
        isolated(sys.executable, "-m", "pytest", file, *options),
        env=clean_environment() | {"HOME": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert "skipped" not in result.stdout
