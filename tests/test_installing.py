"""The package as users get it, away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.processes import LEAGUE, isolated

ROOT = Path(__file__).parent.parent
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation"]

pytestmark = pytest.mark.slow


def run(*command, **options):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def copy_of_the_sources(folder):
    for name in "league", "envs", "configs":
        ignore = shutil.ignore_patterns("__pycache__", "*.egg-info")
        shutil.copytree(ROOT / name, folder / name, ignore=ignore)
    for name in "pyproject.toml", "README.md":
        shutil.copy(ROOT / name, folder)
    return folder


def lend_compiled_kernels(site):
    for home in ROOT, ROOT / "envs":
        for file in home.glob("league*/**/__pycache__/*.nb[ic]"):
            target = site / file.relative_to(home)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, target)


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_it_works_from_its_presets_beside_a_users_own_envs_package(origin, tmp_path):
    sources, site = copy_of_the_sources(tmp_path / "sources"), tmp_path / "site"
    if origin == "wheel":
        run(*PIP, "wheel", *OFFLINE, "--wheel-dir", tmp_path, sources)
        [requirement] = tmp_path.glob("*.whl")
    else:
        git = ["git", "-C", sources, "-c", "user.name=test", "-c", "user.email=test@example.org"]
        for step in ["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Everything"]:
            run(*git, *step)
        requirement = f"git+{sources.as_uri()}"
    run(*PIP, "install", *OFFLINE, "--no-compile", "--target", site, requirement)
    for source in sources.glob("league/**/*.*"):
        assert (site / source.relative_to(sources)).exists()
    shutil.rmtree(sources)
    lend_compiled_kernels(site)

    (tmp_path / "work/envs").mkdir(parents=True)
    (tmp_path / "work/envs/__init__.py").write_text("raise ImportError('this is not league')")
    there = {"cwd": tmp_path / "work", "env": os.environ | {"PYTHONPATH": str(site)}}
    where = "import league, league_envs, league_presets as p; print(league, league_envs, p)"
    assert run(sys.executable, "-c", where, **there).count(str(site)) == 3
    assert "holdem-gpu" in run(site / "bin/league", "games", **there)
    if origin == "git":  # The same files as the wheel's, so one training serves for both.
        return
    settings = ["--set", "max_games=600", "--set", "cluster.workers=1", "--json"]
    trained = run(*isolated(*LEAGUE, "train", "tic-tac-toe", "--out", "run", *settings), **there)
    assert json.loads(trained)["learner_steps"] > 0
    advised = run(
        site / "bin/league", "advise", "builtin:connect-four", "--moves", "112233", **there
    )
    assert advised.startswith("Play 4")
