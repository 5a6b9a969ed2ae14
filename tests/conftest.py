import json
import os
import re
from pathlib import Path
from typing import NamedTuple

import pytest

os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

ROOT = Path(__file__).parent.parent
# The only reasons for which a test may skip in CI.
ABSENT_FROM_CI = "public test files|katago|GPU|CUDA|/dev/full"


@pytest.fixture(scope="session")
def public_data():
    """The folder of public test files, which are not part of the project."""
    folder = Path(os.environ.get("LEAGUE_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the public test files are absent; set LEAGUE_TEST_DATA")
    return folder


@pytest.fixture(scope="session")
def fixtures():
    return ROOT / "tests" / "fixtures"


@pytest.fixture
def forget(monkeypatch):
    """Call it to be as a new process, which has been told of no file or class."""
    from league_envs.own import library

    def forget():
        monkeypatch.setattr(library, "_files", {})
        monkeypatch.setattr(library, "_classes", {})

    monkeypatch.delenv(library.TRUST_VARIABLE, raising=False)
    return forget


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)

    @property
    def refusal(self):
        assert (self.code, self.out) == (2, "")
        return self.err


@pytest.fixture
def cli(capsys):
    """Run the command in this process."""
    from league.cli import main

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_a_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_a_skip_in_ci((yield))


def _fail_a_skip_in_ci(report):
    """.ci/run installs all that the tests use, so a skip there would hide that they did not run."""
    is_ci = os.environ.get("CI", "").lower() in ("true", "1")
    is_skip = report.skipped and not hasattr(report, "wasxfail")
    if is_ci and is_skip and not re.search(ABSENT_FROM_CI, reason := report.longrepr[-1]):
        report.outcome, report.longrepr = "failed", f"CI may not skip this test. {reason}"
    return report
