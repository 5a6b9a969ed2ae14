"""The slim distribution: the same code, without torch, Ray or MLflow."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from setuptools.config.pyprojecttoml import read_configuration

import league
from league.cli import _NOT_IN_SLIM

ROOT = Path(__file__).parent.parent
FULL, SLIM = (tomllib.loads((ROOT / f / "pyproject.toml").read_text()) for f in (".", "slim"))
WITHOUT = f"import sys; sys.modules.update(dict.fromkeys({sorted(_NOT_IN_SLIM)})); "


def test_it_differs_from_the_full_one_only_by_the_heavy_libraries():
    full, slim = FULL["project"], SLIM["project"]
    left_out = {
        re.match(r"[\w-]+", line)[0] for line in {*full["dependencies"]} ^ {*slim["dependencies"]}
    }
    assert {"torch", "ray", "mlflow"} <= left_out <= _NOT_IN_SLIM | {"scikit-learn"}
    assert slim["optional-dependencies"].items() <= full["optional-dependencies"].items()
    for key in ("requires-python", "scripts"):
        assert slim[key] == full[key]
    assert SLIM["tool"]["setuptools"]["package-data"] == FULL["tool"]["setuptools"]["package-data"]


@pytest.mark.parametrize("folder", [".", "slim"])
def test_each_distribution_takes_the_packages_version(folder, monkeypatch):
    monkeypatch.chdir(ROOT / folder)
    assert read_configuration("pyproject.toml")["project"]["version"] == league.__version__


def test_every_shipped_league_is_served_without_them():
    script = WITHOUT + (
        "from league.api.serving import *; from league.recipes.presets import builtin_path; "
        "from league.serving.http.app import build_app; "
        "files = sorted(builtin_path('chess').parent.glob('*.safetensors')); "
        "service = Service(open_sources(files), ServiceSettings()); "
        "build_app(service); service.warm_up(); print(len(files))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0 and int(done.stdout) >= 6, done.stderr


@pytest.mark.parametrize("command", ["train kuhn --out run", "serve builtin:leduc --ray"])
def test_a_command_that_needs_more_says_what_to_install(command, tmp_path):
    script = WITHOUT + "from league.cli import main; main()"
    arguments = [sys.executable, "-c", script, *command.split()]
    done = subprocess.run(arguments, capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 2 and "pip install" in done.stderr, done.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.extended
def test_it_serves_every_shipped_league_from_a_fresh_environment():
    """It needs a package index."""
    subprocess.run([sys.executable, "-m", "benchmarks.service.slim_install"], cwd=ROOT, check=True)
