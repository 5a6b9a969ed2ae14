"""The README and the docs say what is so."""

import re
import shlex
from pathlib import Path

import pytest
from typer.main import get_command

from league.cli import build_app
from support import config_reference

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def commands_in(text):
    blocks = re.findall(r"```sh\n(.*?)```", text.replace("\\\n", " "), re.DOTALL)
    lines = [line for block in blocks for line in block.splitlines() if line.startswith("league ")]
    return [shlex.split(line, comments=True)[1:] for line in lines]


def test_the_config_reference_is_current():
    assert config_reference.PAGE.read_text() == config_reference.reference()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_commands_parse(page):
    text, app = page.read_text(), get_command(build_app())
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
    for name, *arguments in commands_in(text):
        options = {o for p in app.commands[name].params for o in (*p.opts, *p.secondary_opts)}
        assert {word for word in arguments if word.startswith("--")} <= {*options, "--trust"}


@pytest.mark.slow
def test_the_commands_of_the_readme_and_the_demo_run(cli, tmp_path, monkeypatch):
    """Training is cut short. Serving and clusters have tests of their own."""
    monkeypatch.chdir(tmp_path)
    demo = re.findall(r"\)/league (.*)", (ROOT / "Makefile").read_text())
    shorter = {
        "train": "--set cluster.workers=0 --set max_games=1 "
        "--set population.calibration_positions=0",
        "puzzles": "--limit 8",
        "openings": "--limit 1 --seeds 2",
        "match": "--games 2 --simulations 8",
        "exploit": "--simulations 4",
    }
    commands = [*commands_in(PAGES[0].read_text()), *map(shlex.split, demo)]
    assert {"train", "puzzles", "advise"} <= {name for name, *_ in commands}
    for command in commands:
        if command[0] != "serve" and "--address" not in command:
            outcome = cli(*command, *shorter.get(command[0], "").split())
            assert (outcome.code, bool(outcome.out)) == (0, True), (command, outcome.err)
