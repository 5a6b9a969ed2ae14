"""In CI, a test that lacks a tool fails."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

TESTS = Path(__file__).parent
WANTING = """
import pytest
from support.processes import isolated

def test_a_namespace():
    isolated("true")

@pytest.mark.skipif(True, reason="stockfish is not installed")
def test_an_engine(): ...

def test_other_peoples_files(public_data): ...
"""


@pytest.mark.parametrize(
    ("ci", "summary"), [("", "3 skipped"), ("true", "1 failed, 1 skipped, 1 error")]
)
def test_only_what_ci_cannot_have_may_be_skipped(tmp_path, ci, summary):
    shutil.copy(TESTS / "conftest.py", tmp_path)
    (tmp_path / "test_wanting.py").write_text(WANTING)
    bare = {"PATH": str(tmp_path), "LEAGUE_TEST_DATA": str(tmp_path / "absent"), "CI": ci}
    bare |= {"PYTHONPATH": str(TESTS), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "pytest", "-q"]
    run = subprocess.run(
        command, cwd=tmp_path, env=os.environ | bare, capture_output=True, text=True
    )
    assert summary in run.stdout
